import httpx

from app.admin_key import ensure_admin_key
from app.settings import Settings
from tests.support.waiting import PATIENCE, until


def plain_http(url, headers=None):
    """A client for loopback. It loads no certificates, which is most of the work of making one."""
    return httpx.Client(
        base_url=url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False
    )


class Client:
    """What tests ask of a service through its `.http`, whether it runs here or in a process."""

    def sign_in(self, home, settings):
        """Sets `.key` to the admin's, and returns the headers that send it."""
        self.key = ensure_admin_key(Settings(home=home, admin_key=settings.get("admin_key")))
        return {"Authorization": f"Bearer {self.key}"}

    def finished_job(self, id):
        def ended():
            job = self.http.get(f"/api/v1/jobs/{id}").json()
            return job["state"] not in ("queued", "running") and job

        return until(ended, "the job to end")
