"""What an entry's format flags say about its variables."""

from functools import lru_cache

from dragoman.formats.variables import Family, Syntax, Variable

# These ignore an argument that is left over. Python, Ruby and Lua raise an error, and msgfmt knows it.
_LENIENT_PRINTF = frozenset({"c", "objc", "php", "perl", "javascript"})
_PRINTF = _LENIENT_PRINTF | {"python", "ruby", "lua", "awk", "tcl", "go", "d", "elisp", "librep", "java-printf"}
_SYNTAXES = {
    **dict.fromkeys(_PRINTF, Syntax(printf=True)),
    **dict.fromkeys(("python-brace", "csharp", "c++", "rust"), Syntax(braces=True, doubled="{}")),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit"), Syntax(extra=r"%?%L?(?:\d\d?|n)")),
    **dict.fromkeys(("lisp", "scheme"), Syntax(extra=r"~[\d,:@\#]*+[^\s\d,:@\#]", forbidden="~")),
    "java": Syntax(braces=True, doubled="'", forbidden="{}"),
    "perl-brace": Syntax(braces=True),
    "boost": Syntax(printf=True, extra=r"%\d++%"),
    "sh": Syntax(extra=r"\$[A-Za-z_][A-Za-z0-9_]*+", forbidden="$"),
}


@lru_cache(maxsize=256)
def format_names(flags: str) -> frozenset[str]:
    """`c` for `c-format`. Those that are ruled out, as by `no-c-format`, or unknown are left out."""
    formats = (flag for flag in map(str.strip, flags.split(",")) if flag.endswith("-format"))
    names = (flag.removeprefix("possible-").removesuffix("-format") for flag in formats)
    return frozenset(name for name in names if name in _SYNTAXES)


@lru_cache(maxsize=256)
def syntax_of(formats: frozenset[str]) -> Syntax:
    syntaxes = [_SYNTAXES[name] for name in sorted(formats)]
    return Syntax(
        printf=any(syntax.printf for syntax in syntaxes),
        braces=any(syntax.braces for syntax in syntaxes),
        extra="|".join(syntax.extra for syntax in syntaxes if syntax.extra),
        doubled="".join(syntax.doubled for syntax in syntaxes),
        forbidden="".join(syntax.forbidden for syntax in syntaxes),
    )


def can_omit(formats: frozenset[str], variable: Variable) -> bool:
    """Whether a plural form for one number may do without this count."""
    if variable.family is Family.EXTRA:
        return formats <= {"kde", "kde-kuit", "qt-plural", "sh"}
    if variable.family is Family.PRINTF and "(" not in variable.text:
        return formats & _PRINTF <= _LENIENT_PRINTF
    return True
