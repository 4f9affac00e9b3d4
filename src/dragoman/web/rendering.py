"""The templates, and the filters with which they word times, numbers and locales."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dragoman.config import locales
from dragoman.formats.tags import TAG
from dragoman.providers.names import SERVICES
from dragoman.web.actions.sessions import Session
from dragoman.web.context import now
from dragoman.web.settings import is_web_url
from dragoman.words import counted

_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
# Controls, which could hide or reorder what is around them.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u202d\u202e]")


def duration(seconds: float) -> str:
    seconds = max(1, round(seconds))
    unit, size = next(entry for entry in _UNITS if seconds >= entry[1])
    return counted(round(seconds / size), unit)


def relative(moment: datetime) -> str:
    ago = (now() - moment).total_seconds()
    if ago < 0:
        return f"in {duration(-ago)}"
    return "just now" if ago < 60 else f"{duration(ago)} ago"


def dollars(cost: Decimal | None) -> str:
    if cost is None:
        return "Unknown"
    if 0 < cost < Decimal("0.001"):
        return "Under $0.001"
    return f"${cost:.3f}" if 0 < cost < Decimal("0.1") else f"${cost:,.2f}"


def exact_command(arguments: Sequence[str]) -> str:
    """In ASCII, so that no character can hide from the operator who approves it."""
    return json.dumps(list(arguments))


def with_tags(unit: str) -> Markup:
    """Sets a unit's numbered tags apart from its words, and from their direction."""
    shown, end = Markup(), 0
    for tag in TAG.finditer(unit):
        shown += unit[end : tag.start()] + Markup('<code dir="ltr">{}</code>').format(tag[0])
        end = tag.end()
    return shown + unit[end:]


def by_lineage(sessions: Iterable[Session]) -> list[list[Session]]:
    lineages: dict[int, list[Session]] = {}
    for session in sessions:
        lineages.setdefault(session.lineage_id, []).append(session)
    return list(lineages.values())


@lru_cache(maxsize=1024)
def describe_locale(locale: str) -> dict[str, str]:
    """An item that is no translation has no locale."""
    if not locales.is_locale(locale):
        return {"name": locale, "lang": "", "dir": "auto"}
    return {
        "name": locales.english_name(locale),
        "lang": locales.hyphenated(locale).partition("@")[0],
        "dir": "rtl" if locales.is_right_to_left(locale) else "ltr",
    }


templates = Environment(
    loader=PackageLoader("dragoman.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    extensions=["jinja2.ext.do"],
)
templates.filters |= {
    "number": "{:,}".format,
    "counted": counted,
    "duration": duration,
    "relative": relative,
    "dollars": dollars,
    "exact_command": exact_command,
    "with_tags": with_tags,
    "by_lineage": by_lineage,
    "describe_locale": describe_locale,
}
templates.globals["providers"] = {prefix: service.title for prefix, service in SERVICES.items()}
templates.tests["web_url"] = lambda text: bool(text) and is_web_url(text)


def render(request: Request, template: str, status: int = HTTPStatus.OK, /, **values: object) -> HTMLResponse:
    def with_query(**changes: object) -> str:
        query = {**request.query_params, "done": None, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value is not None})

    page = templates.get_template(template).render(
        account=getattr(request.state, "account", None),
        form_token=getattr(request.state, "form_token", ""),
        query=request.query_params,
        with_query=with_query,
        now=now(),
        **{"form": {}, "problems": {}} | values,
    )
    return HTMLResponse(_UNSHOWABLE.sub("\ufffd", page), status)
