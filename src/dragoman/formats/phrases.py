"""The unit of every catalog, and the checks of its translation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dragoman.formats.html import bracketed_words, check_html, check_persons_html
from dragoman.formats.model import Rejected, Unit
from dragoman.formats.variables import Family, Syntax, Variable, has_prose, has_signs, is_date_format, split_variables

MAX_COMMENT = 500

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]"
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\x7f]")
_QT_VARIABLE = r"%L?[1-9](?![0-9A-Za-z$]|\.[0-9])"
_PLAINLY_PRINTF = re.compile(r"%(?:\(.*|\d+\$.*|[sd@])")
_POSITION = re.compile(r"(?<=%)(\d+)\$")
_OPENINGS = ("{{", "$t(", "%{", "%<")


@dataclass(frozen=True, slots=True, kw_only=True)
class Phrase(Unit):
    """A message, or one of its forms. Its outer white space does not travel."""

    before: str = ""
    after: str = ""
    syntax: Syntax = Syntax()  # noqa: RUF009 (a named tuple is immutable)
    may_omit: tuple[Variable, ...] = ()
    may_add: tuple[Variable, ...] = ()
    """A form that stands for one number may do with or without the count, whichever its source does."""

    def restore(self, translation: str) -> str:
        return self.before + translation + self.after


def make_phrase(
    text: str,
    note: str,
    line: int,
    syntax: Syntax,
    *,
    may_omit: tuple[Variable, ...] = (),
    may_add: tuple[Variable, ...] = (),
) -> Phrase:
    core = text.strip()
    before, after = ("", "") if core == text else outer_space(text)
    if "%" in core and not syntax.printf and not syntax.extra and re.search(_QT_VARIABLE, core):
        syntax = syntax._replace(extra=_QT_VARIABLE)
    return Phrase(
        text=core, note=note, line=line, before=before, after=after, syntax=syntax, may_omit=may_omit, may_add=may_add
    )


def outer_space(text: str) -> tuple[str, str]:
    rest = text.lstrip()
    return text[: len(text) - len(rest)], rest[len(rest.rstrip()) :]


def is_prose(text: str) -> bool:
    """Whether a message has something to translate. A date format needs a word, which the `T` of `%dT%H` is not."""
    if not has_prose(text):
        return "<" in text and has_prose(bracketed_words(text))
    if "%" not in text:
        return True
    variables, rest = split_variables(text, Syntax())
    return not is_date_format(variables) or _WORD.search(rest) is not None


def make_context(name: str, comments: str) -> str:
    """A key or `msgctxt` with the comments for translators, however they are wrapped."""
    return ": ".join(filter(None, (name, " ".join(comments.split()))))


def make_note(context: str, *forms: str) -> str:
    return "; ".join(filter(None, (context[:MAX_COMMENT], *forms)))


def accept_phrase(unit: Unit, reply: str) -> str:
    """A model's translation without its outer white space, if it passes every check."""
    phrase = unit if isinstance(unit, Phrase) else make_phrase(unit.text, unit.note, unit.line, Syntax())
    reply = reply.strip()
    if "\r" not in phrase.text:
        reply = reply.replace("\r\n", "\n")
    if not reply:
        raise Rejected("The translation is empty.")
    if not reply.isprintable() and (control := set(re.findall(_CONTROL, reply)).difference(phrase.text)):
        raise Rejected(f"The translation holds U+{ord(min(control)):04X}, which is not a printable character.")
    if (breaks := phrase.text.count("\n")) != reply.count("\n"):
        raise Rejected(f"The translation must have as many line breaks as its source, which has {breaks}.")
    _check_variables(phrase, reply, by_person=False)
    check_html(phrase.text, reply)
    return reply


def find_problem(phrase: Phrase, translation: str) -> str | None:
    """Why a person's translation would not work, if it would not.

    People may choose their own line breaks, links and number formats, and reorder variables by numbering them.
    """
    try:
        _check_variables(phrase, translation, by_person=True)
        check_persons_html(phrase.text, translation)
    except Rejected as reason:
        return str(reason)
    return None


def _check_variables(phrase: Phrase, translation: str, *, by_person: bool) -> None:
    if not (phrase.syntax.doubled or has_signs(phrase.text + translation)):
        return
    wanted, source_rest = split_variables(phrase.text, phrase.syntax)
    found, rest = split_variables(translation, _syntax_of_translation(phrase.syntax, wanted, source_rest))
    if phrase.syntax.doubled or has_signs(rest):
        _check_signs(phrase.syntax, wanted, source_rest, rest)
    if wanted == found:
        return
    is_date = is_date_format(wanted)
    if is_date and by_person:
        return
    if not phrase.syntax.printf and not any(variable.family is Family.PRINTF for variable in wanted):
        # No program formats this message, so "100 %ig" is prose.
        found = [it for it in found if it.family is not Family.PRINTF or _PLAINLY_PRINTF.fullmatch(it.text)]
    if by_person and any(variable.is_unnumbered for variable in wanted):
        found = _in_argument_order(found)
    _check_presence(phrase, wanted, found, by_name=by_person)
    if phrase.syntax.printf or not is_date:
        _check_order(phrase, wanted, found)


def _syntax_of_translation(syntax: Syntax, wanted: list[Variable], source_rest: str) -> Syntax:
    """Turkish writes `{n}%` as `%{n}`, and English `{n} $` as `${n}`."""
    has_unit = "%" in source_rest or "$" in source_rest
    if has_unit and {variable.family for variable in wanted} == {Family.BRACE}:
        return syntax._replace(braces=True)
    return syntax


def _check_presence(phrase: Phrase, wanted: list[Variable], found: list[Variable], *, by_name: bool) -> None:
    def identify(variables: Iterable[Variable]) -> dict[str, str]:
        return {
            (it.name or it.text) if by_name and it.family is not Family.PRINTF else it.text: it.text
            for it in variables
            if it.family is not Family.PERCENT
        }

    before, after, free = identify(wanted), identify(found), identify(phrase.may_omit + phrase.may_add)
    if lost := [text for name, text in before.items() if name not in after and name not in free]:
        raise Rejected(f"The translation must keep {', '.join(lost)} unchanged.")
    if invented := [text for name, text in after.items() if name not in before and name not in free]:
        hint = " Write a percent sign as %%." if invented[0].startswith("% ") else ""
        raise Rejected(f"The translation has {', '.join(invented)}, which its source does not.{hint}")


def _check_order(phrase: Phrase, wanted: list[Variable], found: list[Variable]) -> None:
    """Unnumbered variables take the arguments in turn, so only the last can be left out or added."""
    groups = (wanted, found, phrase.may_omit, phrase.may_add)
    for family in (Family.PRINTF, Family.BRACE):
        before, after, omitted, added = (
            [it.text for it in group if it.family is family and it.is_unnumbered] for group in groups
        )
        if before != after and before != after + omitted and after != before + added:
            raise Rejected(f"The translation must have exactly {', '.join(before + added)}, in this order.")


def _in_argument_order(found: list[Variable]) -> list[Variable]:
    """`%2$s %1$d` as `%d %s`."""
    numbered = {int(position[1]): it for it in found if (position := _POSITION.search(it.text))}
    if sorted(numbered) != list(range(1, len(numbered) + 1)) or any(it.is_unnumbered for it in found):
        return found
    plain = [Variable(_POSITION.sub("", numbered[position].text), Family.PRINTF) for position in sorted(numbered)]
    return [it for it in found if not _POSITION.search(it.text)] + plain


def _check_signs(syntax: Syntax, wanted: list[Variable], source_rest: str, rest: str) -> None:
    """Outside its variables, a translation must hold nothing that the program would take for the start of one."""
    families = {variable.family for variable in wanted}
    doubled, forbidden = syntax.doubled, syntax.forbidden
    if syntax.printf or (Family.PRINTF in families and "%" not in source_rest and not is_date_format(wanted)):
        doubled += "%"
    if Family.BRACE in families and not syntax.braces:
        forbidden += "{}"
    for sign in doubled:
        if rest.replace(sign * 2, "").count(sign) > source_rest.replace(sign * 2, "").count(sign):
            raise Rejected(f"The translation has a lone {sign}. Write it as {sign * 2}, and keep variables unchanged.")
    for sign in (*forbidden, *(_OPENINGS if Family.NAMED in families else ())):
        if rest.count(sign) > source_rest.count(sign):
            raise Rejected(f"The translation has a stray {sign}. Leave it out, and keep variables unchanged.")
