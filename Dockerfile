FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# The dependencies are a layer of their own, which a change to the code leaves alone.
FROM base AS dependencies
ARG EXTRAS=""
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN python -m venv /opt/inkdigit \
    && python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
extras = [project['optional-dependencies'][name] for name in '${EXTRAS}'.split(',') if name]; \
print(*sum(extras, project['dependencies']), sep='\n')" > requirements.txt \
    && /opt/inkdigit/bin/pip install --only-binary :all: --constraint constraints.txt -r requirements.txt

FROM base AS wheel
WORKDIR /src
COPY pyproject.toml README.md inkdigit.py ./
COPY app app
COPY migrations migrations
COPY model model
COPY web web
RUN python -m pip wheel --no-deps --wheel-dir /wheels .

FROM base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr fonts-noto-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /data inkdigit \
    && install --directory --owner inkdigit --group inkdigit /data /data/mnist
COPY --from=dependencies /opt/inkdigit /opt/inkdigit
COPY --from=wheel /wheels /wheels
RUN /opt/inkdigit/bin/pip install --no-deps /wheels/inkdigit-*.whl

ENV PATH=/opt/inkdigit/bin:$PATH INKDIGIT_HOME=/data INKDIGIT_HOST=0.0.0.0 INKDIGIT_PORT=8000
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; to = http.client.HTTPConnection('127.0.0.1', int(os.environ['INKDIGIT_PORT'])); to.request('GET', '/readyz'); raise SystemExit(to.getresponse().status != 200)"]
CMD ["inkdigit", "serve"]
