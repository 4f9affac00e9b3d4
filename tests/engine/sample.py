"""A page with a little of everything."""

SOURCE, TARGET = "docs/page.md", "out/de/page.md"
PAGE = """\
# Install the tool

Run `setup` and read the [short guide](https://example.com/guide) before
you **start the server**.

- Open the settings
- Choose a colour

> Keep a backup

```sh
setup --all
setup --check
```

| Name | Meaning |
| ---- | ------- |
| Port | Where it listens |

The <img src="https://example.com/map.png" alt="A small map"> shows the way.
"""
CODE = "```sh\nsetup --all\nsetup --check\n```\n\n"


def translate_sample(site):
    site.write(SOURCE, PAGE)
    site.translate()
    site.commit()
    return site
