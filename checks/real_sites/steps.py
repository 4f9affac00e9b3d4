"""Following the steps that `dragoman init --json` reports, to the letter."""

from checks.real_sites.shell import Fault, Folder


def follow(folder: Folder, step: dict[str, str]) -> None:
    path, lines, anchor = step["path"], step["lines"], step["anchor"]
    match step["action"]:
        case "create" | "append":
            folder.append(path, f"\n{lines}\n")
        case "insert":
            folder.replace(path, anchor, f"{anchor}\n{lines}")
        case "replace":
            folder.replace(path, anchor, lines)
        case "run" | "build":
            folder.run(lines, within=path)
        case _:
            raise Fault(f"init names no exact place in {path} for:\n{lines}")
