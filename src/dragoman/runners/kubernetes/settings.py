"""What the Helm chart tells a web replica."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dragoman.errors import ConfigError


@dataclass(frozen=True)
class Settings:
    namespace: str
    pod: str
    image: str
    deployment: str | None
    """The release's identity. Without it, nothing is recovered after a release."""
    job_template: str
    """A Job as JSON, with `${SESSION}` and `${IMAGE}` to fill in."""
    job_database_url: str = field(repr=False)
    kubeconfig: str | None
    """Used in place of the Pod's service account."""

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> "Settings":
        def required(name: str) -> str:
            if value := environment.get(name, "").strip():
                return value
            raise ConfigError(
                f"DRAGOMAN_RUNNER is kubernetes, but {name} is not set.",
                "Install Dragoman with its Helm chart, which sets it.",
            )

        return cls(
            namespace=required("DRAGOMAN_NAMESPACE"),
            pod=required("DRAGOMAN_POD"),
            image=required("DRAGOMAN_IMAGE"),
            deployment=environment.get("DRAGOMAN_DEPLOYMENT") or None,
            job_template=required("DRAGOMAN_JOB_TEMPLATE"),
            job_database_url=required("DRAGOMAN_JOB_DATABASE_URL"),
            kubeconfig=environment.get("KUBECONFIG") or None,
        )
