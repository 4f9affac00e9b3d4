"""The pages of projects."""

from fastapi import Response

from dragoman.web.actions import projects, sessions
from dragoman.web.actions.credentials import all_credentials
from dragoman.web.actions.shapes import Id
from dragoman.web.pages.visit import Visit, go_to, page_router
from dragoman.web.refusals import Invalid

CARDS = 10
RECENT_SESSIONS = 8

router = page_router()


@router.get("/")
def list_projects(visit: Visit) -> Response:
    wanted = visit.read_query(projects.ProjectFilter, limit=CARDS)
    found = projects.list_projects(visit.caller, wanted)
    if found.items or wanted.search or wanted.cursor:
        return visit.show("projects.html", projects=found)
    return visit.show("welcome.html", credentials=all_credentials(visit.caller))


@router.get("/projects/new")
def offer_project(visit: Visit) -> Response:
    credentials = all_credentials(visit.caller)
    for_forges = [credential.id for credential in credentials if not credential.provider]
    is_first = not projects.list_projects(visit.caller, projects.ProjectFilter(limit=1)).items
    # Only where it is plain: a wrong guess would send one forge's token to another.
    chosen = for_forges[0] if is_first and len(for_forges) == 1 else None
    form = {"poll_seconds": projects.DEFAULT_POLL_SECONDS, "forge_credential_id": chosen}
    return visit.show("new_project.html", credentials=credentials, form=form)


@router.post("/projects/new")
def add_project(visit: Visit) -> Response:
    try:
        project = projects.add_project(visit.caller, visit.read_form(projects.NewProject))
    except Invalid as invalid:
        return visit.show_again("new_project.html", invalid, credentials=all_credentials(visit.caller))
    return go_to(f"/projects/{project.id}?done=project-added")


@router.get("/projects/{project_id}")
def show_project(visit: Visit, project_id: Id) -> Response:
    project = projects.get_project(visit.caller, project_id)
    recent = sessions.list_sessions(visit.caller, sessions.SessionFilter(project_id=project_id, limit=RECENT_SESSIONS))
    return visit.show("project.html", project=project, sessions=recent)


@router.post("/projects/{project_id}/run")
def run_project(visit: Visit, project_id: Id) -> Response:
    return go_to(f"/sessions/{sessions.run_project(visit.caller, project_id).id}")


@router.get("/projects/{project_id}/settings")
def show_settings(visit: Visit, project_id: Id) -> Response:
    project = projects.get_project(visit.caller, project_id)
    return visit.show("settings.html", project=project, credentials=all_credentials(visit.caller), form=dict(project))


@router.post("/projects/{project_id}/settings")
def change_project(visit: Visit, project_id: Id) -> Response:
    project = projects.get_project(visit.caller, project_id)
    try:
        projects.change_project(visit.caller, project_id, visit.read_form(projects.ProjectChanges))
    except Invalid as invalid:
        return visit.show_again("settings.html", invalid, project=project, credentials=all_credentials(visit.caller))
    return go_to(f"/projects/{project_id}?done=saved")


@router.get("/projects/{project_id}/webhook")
def show_webhook(visit: Visit, project_id: Id) -> Response:
    has_secret = projects.has_webhook_secret(visit.caller, project_id)
    return visit.show("webhook.html", project=projects.get_project(visit.caller, project_id), has_secret=has_secret)


@router.post("/projects/{project_id}/webhook")
def renew_webhook(visit: Visit, project_id: Id) -> Response:
    secret = projects.renew_webhook(visit.caller, project_id).secret
    return visit.show("webhook.html", project=projects.get_project(visit.caller, project_id), secret=secret)


@router.get("/projects/{project_id}/remove")
def confirm_removal(visit: Visit, project_id: Id) -> Response:
    return visit.show("remove_project.html", project=projects.get_project(visit.caller, project_id))


@router.post("/projects/{project_id}/remove")
def remove_project(visit: Visit, project_id: Id) -> Response:
    projects.remove_project(visit.caller, project_id)
    return go_to("/?done=removed")
