"""The branch on a plain git remote: continuing, merging and starting afresh."""

import pytest

from dragoman.engine.events import Planned
from dragoman.errors import ConfigError, FailureKind
from dragoman.publishing.model import BRANCH
from tests.publishing.harness import PAGE, once
from tests.support.provider import accented

GUIDE = "out/de/guide.md"
FIRST, SECOND = accented("First paragraph."), accented("Second paragraph.")
NEW = {"docs/new.md": "A new page.\n"}


@pytest.fixture
async def published(site, provider):
    """The branch holds the guide."""
    site.push({"README.txt": "Read me.\n"})
    await site.publish()
    provider.requests.clear()
    return site


@pytest.fixture
async def revised(published, provider):
    """The default branch has the guide, and the translation branch has its second paragraph anew."""
    published.merge()
    published.push({"docs/guide.md": ("Second", "Later")})
    await published.publish()
    provider.requests.clear()
    return published


async def test_nothing_to_do_makes_no_branch(site):
    site.push({"docs/guide.md": None})
    assert (await site.publish()).pushed is None
    assert list(site.refs()) == ["refs/heads/main"]


async def test_a_commit_that_needs_no_translation_makes_no_commit(published):
    before = published.history()
    published.push({"README.txt": "Changed.\n"})
    assert (await published.publish()).pushed is None
    assert published.history() == before


async def test_a_new_commit_continues_the_branch_and_keeps_a_review(published, provider):
    review = published.review({GUIDE: (FIRST, "Mein Absatz.")})
    published.push({"docs/guide.md": ("Second", "Later")})
    await published.publish()
    assert review in published.history()
    assert published.read(GUIDE) == f"# {accented('Guide')}\n\nMein Absatz.\n\n{accented('Later paragraph.')}\n"
    assert "Later" in published.read("docs/guide.md")
    assert provider.units == ["Later paragraph."]


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
async def test_the_branch_starts_afresh_once_the_default_branch_holds_it(published, provider, how):
    [old] = published.history()
    published.merge(how)
    published.push({GUIDE: (FIRST, "Mein Absatz."), **NEW})
    await published.publish()
    assert published.batch_sizes() == [1]
    assert "Mein Absatz." in published.read(GUIDE)
    assert provider.units == ["A new page."]
    saved = [commit for ref, commit in published.refs().items() if "saved" in ref]
    assert saved == ([old] if how == "--squash" else [])


async def test_a_squash_that_met_other_changes_in_the_same_file_counts_too(revised):
    revised.push({GUIDE: (accented("Guide"), "Anleitung")})
    revised.merge("--squash")
    revised.push(NEW)
    await revised.publish()
    assert revised.batch_sizes() == [1]


async def test_a_host_that_takes_only_branches_gets_the_old_tip_as_one(published, bare):
    [old] = published.history()
    published.merge("--squash")
    published.push(NEW)
    (bare / "hooks/update").write_text('#!/bin/sh\ncase "$1" in refs/heads/*) ;; *) exit 1;; esac\n')
    (bare / "hooks/update").chmod(0o755)
    publication = await published.publish()
    assert published.refs()[f"refs/heads/dragoman/saved/{old[:12]}"] == old
    assert old[:12] in publication.notes[0]


async def test_a_deleted_source_takes_its_translation_along(published):
    published.push({"docs/guide.md": None, **NEW})
    await published.publish()
    assert published.read(GUIDE) is None
    assert published.read(f".dragoman/{GUIDE}.lock") is None


async def test_a_conflict_in_a_translation_is_resolved_and_pushed(site):
    site.push({"docs/list.md": "- One\n- Two\n"})
    await site.publish()
    site.merge()
    site.push({"docs/list.md": ("Two", "Three")})
    await site.publish()
    review = site.review({"out/de/list.md": (accented("Three"), "Vom Zweig")})
    site.push({"out/de/list.md": (accented("One"), "Vom Stamm")})
    assert not (await site.publish()).report.failed
    assert review in site.history()
    site.merge("--ff-only")
    assert site.author.read("out/de/list.md") == "- Vom Stamm\n- Vom Zweig\n"


async def test_a_person_on_the_default_branch_wins_over_the_model(published):
    before = published.history()
    published.push({GUIDE: "# Anleitung\n\nErster Absatz.\n\nZweiter Absatz.\n"})
    publication = await published.publish()
    assert not publication.report.failed
    published.merge()
    assert published.author.read(GUIDE) == "# Anleitung\n\nErster Absatz.\n\nZweiter Absatz.\n"
    assert published.author.git("branch", "--contains", before[0])


async def test_a_translation_that_the_default_branch_deleted_with_its_source_gives_way(revised):
    revised.push({"docs/guide.md": None, GUIDE: None, f".dragoman/{GUIDE}.lock": None, **NEW})
    assert not (await revised.publish()).report.failed
    revised.merge()
    assert not revised.author.exists(GUIDE) and revised.author.exists("out/de/new.md")


@pytest.mark.parametrize(("path", "old"), [(GUIDE, FIRST), ("README.txt", "Read me.")])
async def test_a_conflict_between_people_loses_neither_side_and_stops_nothing_else(revised, provider, path, old):
    revised.review({path: (old, "Vom Zweig.")})
    revised.push({path: (old, "Vom Stamm."), **NEW})
    publication = await revised.publish()
    [failed] = publication.report.failed
    assert (failed.target, failed.failure.kind) == (path, FailureKind.CONFLICT)
    assert "Vom Zweig." in revised.read(path)
    assert revised.read("out/de/new.md") == accented("A new page.\n")
    assert (await revised.publish()).pushed is None
    assert provider.units == ["A new page."]
    # The conflict is still there for a person to see.
    revised.author.git("pull", "--no-rebase", revised.url, BRANCH, check=False)
    assert revised.author.git("diff", "--name-only", "--diff-filter=U").split() == [path]


@pytest.mark.parametrize(("instead", "is_first_run"), [({}, False), ({"docs/guide.md": ("Second", "Amended")}, True)])
async def test_what_a_force_push_dropped_from_the_default_branch_does_not_come_back(site, instead, is_first_run):
    site.push()
    if not is_first_run:
        await site.publish()
    site.push({"docs/guide.md": ("Second", "Dropped"), "secret.txt": "Oops.\n", **NEW})
    await site.publish()
    review = site.review({GUIDE: (FIRST, "Mein Absatz.")})
    site.rewrite(1, instead)
    assert not (await site.publish()).report.failed
    assert review in site.history()
    assert (await site.publish()).pushed is None
    source = site.author.read("docs/guide.md")
    site.merge("--squash")
    assert site.author.read("docs/guide.md") == source
    assert site.author.read(GUIDE) == accented(source).replace(FIRST, "Mein Absatz.")
    assert not any(map(site.author.exists, ["secret.txt", "docs/new.md", "out/de/new.md"]))


async def test_a_renamed_source_takes_a_review_along(published, provider):
    published.review({GUIDE: (FIRST, "Mein Absatz.")})
    published.push({"docs/guide.md": None, "docs/manual.md": PAGE})
    await published.publish()
    assert "Mein Absatz." in published.read("out/de/manual.md")
    assert (published.read(GUIDE), provider.units) == (None, [])


async def test_a_mistake_in_the_settings_is_to_be_mended_on_the_remote(site):
    site.push({"L10N.md": None})
    with pytest.raises(ConfigError, match=r"no L10N.md in the remote's branch main.*commit and push"):
        await site.publish()


async def test_hints_are_passed_on(site):
    site.author.configure("de", glosary=["bed"])
    site.push({"docs/map.png": "PNG"})
    typo, skipped = (await site.publish()).notes
    assert "Did you mean `glossary`?" in typo and "docs/map.png" in skipped


async def test_a_validation_program_that_is_not_committed_is_missed_before_anything_is_paid(site, provider):
    site.author.configure("de", validation=["node_modules/.bin/lint"])
    site.push()
    with pytest.raises(ConfigError, match=r"L10N.md: .*node_modules/.bin/lint is missing.*own clone.*PATH"):
        await site.publish()
    assert not provider.requests


async def test_a_failed_validation_says_where_it_ran(site):
    site.author.configure("de", validation=["sh", "-c", "node_modules/.bin/lint"])
    site.push()
    assert "own clone" in (await site.publish()).notes[0]


async def test_a_default_branch_that_moves_during_a_run_waits_for_the_next(site, provider):
    first = site.push()
    publication = await site.publish(approve=once(lambda: site.push({"docs/guide.md": ("Second", "Later")})))
    assert publication.default.commit == first
    assert site.read(GUIDE) == accented(PAGE)
    await site.publish()
    assert accented("Later") in site.read(GUIDE)
    assert len(provider.units) == 4


@pytest.mark.parametrize("moment", ["approve", "fence"])
async def test_a_reviewer_who_pushes_during_a_run_loses_nothing(published, provider, moment):
    published.push({"docs/guide.md": ("Second", "Later"), **NEW})
    published.events.clear()
    reviews = []
    review = once(lambda: reviews.append(published.review({GUIDE: (FIRST, "Mein Absatz.")})))
    publication = await published.publish(**{moment: review})
    assert reviews[0] in published.history()
    assert published.read(GUIDE) == f"# {accented('Guide')}\n\nMein Absatz.\n\n{accented('Later paragraph.')}\n"
    assert published.read("out/de/new.md") == accented(published.read("docs/new.md"))
    assert sorted(provider.units) == ["A new page.", "Later paragraph."]
    assert sorted(outcome.target for outcome in publication.report.outcomes) == [GUIDE, "out/de/new.md"]
    assert sum(isinstance(event, Planned) for event in published.events) == 1


async def test_a_branch_that_is_deleted_during_a_run_is_made_anew(published, provider):
    published.push(NEW)
    await published.publish(fence=once(lambda: published.author.git("push", "-q", published.url, f":{BRANCH}")))
    assert published.read(GUIDE) == accented(PAGE)
    assert published.read("out/de/new.md")
    assert provider.units == ["A new page."]


async def test_a_review_that_meets_a_fresh_start_is_not_overwritten(published):
    published.merge("--squash")
    published.push(NEW)
    await published.publish(fence=once(lambda: published.review({GUIDE: (FIRST, "Mein Absatz.")})))
    assert "Mein Absatz." in published.read(GUIDE)
    assert published.read("out/de/new.md")
