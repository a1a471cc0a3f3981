from tests.support.waiting import until


def admin_headers(settings):
    key = settings.get("admin_key")
    return {"Authorization": f"Bearer {key}"} if key else {}


class Client:
    """What tests ask of a service through its `.http`, whether it runs here or in a process."""

    def finished_job(self, id):
        def ended():
            job = self.http.get(f"/api/v1/jobs/{id}").json()
            return job["state"] not in ("queued", "running") and job

        return until(ended, "the job to end")
