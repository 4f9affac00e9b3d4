"""The header of a .po file. It holds no time of its own, so a run that changes nothing writes the same bytes."""

from dragoman.config.locales import normalise
from dragoman.formats.gettext.entries import PoEntry, quote

Fields = dict[str, str]

_OF_THE_PROJECT = ("Project-Id-Version", "Report-Msgid-Bugs-To", "POT-Creation-Date")


def header_fields(header: PoEntry | None) -> Fields:
    lines = (line.partition(":") for line in (header.texts[0] if header else "").split("\n"))
    return {name.strip(): value.strip() for name, colon, value in lines if colon}


def field(fields: Fields, name: str) -> str:
    return fields.get(_spelling(fields, name), "")


def write_header(source: PoEntry | None, existing: PoEntry | None, locale: str, plural_forms: str | None) -> list[str]:
    """An existing header keeps its comments and fields, but for those that must be right."""
    fields = header_fields(existing) or _new_fields(header_fields(source))
    required = {"Content-Type": "text/plain; charset=UTF-8"}
    if normalise(field(fields, "Language")) != normalise(locale):
        required["Language"] = normalise(locale)
    if plural_forms:
        required["Plural-Forms"] = plural_forms
    else:
        fields.pop(_spelling(fields, "Plural-Forms"), None)
    fields |= {_spelling(fields, name): value for name, value in required.items()}
    origin = existing or source
    comments = [line for line in origin.comments if not line.startswith("#,")] if origin else []
    if existing and fields == header_fields(existing):
        return [*comments, *existing.id_lines, *existing.text_lines]
    return [*comments, 'msgid ""', 'msgstr ""', *(quote(f"{name}: {value}\n") for name, value in fields.items())]


def _new_fields(template: Fields) -> Fields:
    fields = {name: field(template, name) for name in _OF_THE_PROJECT if field(template, name)}
    if created := fields.get("POT-Creation-Date"):
        fields["PO-Revision-Date"] = created
    return fields | {
        "Last-Translator": "Dragoman",
        "Language-Team": "none",
        "Language": "",
        "MIME-Version": "1.0",
        "Content-Type": "",
        "Content-Transfer-Encoding": "8bit",
    }


def _spelling(fields: Fields, name: str) -> str:
    return next((found for found in fields if found.lower() == name.lower()), name)
