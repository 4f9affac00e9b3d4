"""A push webhook in the form of each forge."""

import hmac
import json


def delivery(forge, secret, ref="refs/heads/main", body=None):
    repository = {"default_branch": "main"}
    push = {"object_kind": "push", "ref": ref, "after": "a" * 40, "repository": repository, "project": repository}
    body = body or json.dumps(push).encode()
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    headers = {
        "github": {"X-GitHub-Event": "push", "X-Hub-Signature-256": f"sha256={signature}"},
        "gitlab": {"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": secret},
        "gitea": {"X-Gitea-Event": "push", "X-Gitea-Signature": signature},
    }
    return {"content": body, "headers": headers[forge] | {"Content-Type": "application/json"}}
