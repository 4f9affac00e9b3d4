"""The web application, put together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.staticfiles import StaticFiles

from dragoman.web import api, errors, metrics, webhooks
from dragoman.web.context import Services
from dragoman.web.envelope import Envelope
from dragoman.web.gate import Gate
from dragoman.web.pages import account, credentials, permissions, projects, sessions, sign_in

LARGEST_REQUEST = 1_000_000


def create_app(services: Services) -> FastAPI:
    app = FastAPI(
        title="Dragoman",
        version=version("dragoman"),
        # FastAPI's own documentation pages load their scripts from other hosts.
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        max_body_size=LARGEST_REQUEST,
        middleware=[Middleware(Envelope), Middleware(Gate)],
        exception_handlers=dict.fromkeys(errors.HANDLED, errors.reply_to_error),
    )
    app.state.services = services
    app.add_api_route("/healthz", health, include_in_schema=False)
    for module in api, metrics, webhooks, sign_in, projects, sessions, credentials, account, permissions:
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("dragoman.web", "static")]))
    return app


async def health() -> dict[str, str]:
    """It asks nothing of the database: restarting every replica would not mend that."""
    return {"status": "ok"}
