"""The root key that names a catalog's locale, as `en:` does for Rails."""

from dragoman.config.locales import is_known_locale, is_locale, language
from dragoman.formats.source import malformed
from dragoman.formats.tree.nodes import Collection, Member, Scalar, Tree


def sole_locale_key(tree: Tree, locale: str) -> Member | None:
    """The root's only key, if it names the locale's language and holds the messages, or nothing yet."""
    members = _root_members(tree)
    if len(members) != 1 or not _names(members[0], locale):
        return None
    value = members[0].value
    is_null = isinstance(value, Scalar) and not value.is_text and value.is_blank
    return members[0] if is_null or isinstance(value, Collection) else None


def shared_locale_key(tree: Tree, locale: str) -> Member | None:
    """The root key that names the locale's language beside others, such as one that holds anchors."""
    maps = [member for member in _root_members(tree) if isinstance(member.value, Collection) and member.value.is_map]
    found = next((member for member in maps if _names(member, locale)), None)
    if found and (rival := next((it for it in maps if it is not found and is_known_locale(_code(it))), None)):
        cause = f"The file holds several locales, {found.name} and {rival.name}."
        raise malformed(cause, rival.line, "Give each locale a file of its own.")
    return found


def shared_name(tree: Tree, locale_key: Member | None) -> str | None:
    """The locale key's name if it has neighbours, in which case it is a part of its messages' keys."""
    return str(locale_key.name) if locale_key and len(_root_members(tree)) > 1 else None


def find_body(tree: Tree, locale_key: Member | None, shared: str | None) -> Collection | None:
    """What holds the messages. A locale key takes the `shared` name, so that keys are the same in all locales."""
    node = locale_key.value if locale_key and not shared else tree.root
    if isinstance(node, Scalar) and not node.is_blank:
        raise malformed("The file holds a single value, not keys with messages.", node.line, "Exclude the file.")
    if not isinstance(node, Collection):
        return None
    if locale_key and shared:
        locale_key.name = shared
        node.members = {member.name: member for member in node.members.values()}
    return node


def _root_members(tree: Tree) -> list[Member]:
    return list(tree.root.members.values()) if isinstance(tree.root, Collection) else []


def _names(member: Member, locale: str) -> bool:
    return is_locale(code := _code(member)) and language(code) == language(locale)


def _code(member: Member) -> str:
    """Ruby may write a key as a symbol."""
    return str(member.name).removeprefix(":")
