"""Swagger UI from its package and with no inline script, so it works offline and under the CSP."""

from importlib.resources import files
from typing import Literal

from fastapi.responses import FileResponse, HTMLResponse, Response

from app.api.guards import ANYONE, Routes

routes = Routes("/docs", "docs")

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>inkdigit API</title>
<link rel="icon" href="docs/favicon-32x32.png">
<link rel="stylesheet" href="docs/swagger-ui.css">
<main id="swagger-ui"></main>
<script src="docs/swagger-ui-bundle.js"></script>
<script type="module" src="docs/start.js"></script>
</html>
"""
# Only the browser knows the path under which a proxy has put the service.
START = """const spec = await (await fetch("openapi.json")).json();
spec.servers = [{ url: new URL(".", location).href.slice(0, -1) }];
SwaggerUIBundle({ spec, dom_id: "#swagger-ui", tryItOutEnabled: true, validatorUrl: null });
"""

Asset = Literal["start.js", "swagger-ui-bundle.js", "swagger-ui.css", "favicon-32x32.png"]


@routes.get("", ANYONE, include_in_schema=False)
async def docs_page() -> HTMLResponse:
    return HTMLResponse(PAGE)


@routes.get("/{name}", ANYONE, include_in_schema=False)
async def docs_asset(name: Asset) -> Response:
    if name == "start.js":
        return Response(START, media_type="text/javascript")
    return FileResponse(str(files("fastapi_swagger.resources") / name))
