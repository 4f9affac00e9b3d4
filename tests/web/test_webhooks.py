"""Deliveries in the form of each forge. A real Gitea's are in test_journeys.py."""

import pytest

from tests.web.deliveries import delivery

FORGES = ["github", "gitlab", "gitea"]


def new_secret(site, account, project):
    return site.program_of(account).post(f"/api/projects/{project.id}/webhook").json()["secret"]


@pytest.mark.parametrize("forge", FORGES)
def test_only_a_signed_push_to_the_default_branch_has_the_repository_checked(site, ana, forge):
    project, other = site.project(ana), site.project(ana)
    replaced, secret = new_secret(site, ana, project), new_secret(site, ana, project)

    def deliver(*arguments, to=project.id, **options):
        return site.stranger().post(f"/webhooks/{to}", **delivery(forge, *arguments, **options))

    refusals = [
        deliver(replaced),
        deliver(""),
        deliver("", to=other.id),
        deliver(secret, to=other.id),
        deliver(secret, to=99),
    ]
    assert {(reply.status_code, reply.text) for reply in refusals} == {(401, refusals[0].text)}
    for ref in "refs/heads/dragoman/translations", "refs/heads/main-2", "refs/tags/main":
        assert "Ignored" in deliver(secret, ref).text
    assert deliver(secret, body=b"{").status_code == 400
    assert not site.reread(project).poll_at and not site.reread(other).poll_at and not site.wakes

    assert deliver(secret).status_code == 202
    assert site.reread(project).poll_at and site.wakes
