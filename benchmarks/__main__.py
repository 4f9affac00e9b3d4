"""Run the benchmarks whose names start with one of the arguments, or all of them: python -m benchmarks"""

import os
import sys
import tempfile

from benchmarks import interfaces, scale, server_pages, translating

BENCHMARKS = {
    "documentation": translating.documentation,
    "long-page": translating.long_page,
    "catalogs": translating.catalogs,
    "small-change": translating.small_change,
    "other-providers": translating.other_providers,
    "start-up": translating.start_up,
    "embedded-model": translating.embedded_model,
    "interfaces": interfaces.interfaces,
    "eight-workers": interfaces.eight_workers,
    "growth": scale.growth,
    "large-catalogs": scale.large_catalogs,
    "large-repository": scale.large_repository,
    "server-pages": server_pages.main,
}

chosen = [benchmark for name, benchmark in BENCHMARKS.items() if name.startswith(tuple(sys.argv[1:]) or "")]
if not chosen:
    sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}")
os.environ.pop("DRAGOMAN_DATABASE_URL", None)
for benchmark in chosen:
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o711)  # noqa: PTH101 (PostgreSQL runs as another user if we are root)
        tempfile.tempdir = scratch
        benchmark()
        tempfile.tempdir = None
