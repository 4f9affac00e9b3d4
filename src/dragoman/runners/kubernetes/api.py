"""Reaching the API server, and what its faults mean to an operator."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import httpx2
import lightkube
from lightkube import ApiError, AsyncClient, KubeConfig

from dragoman.errors import ConfigError, DragomanError
from dragoman.runners.kubernetes.settings import Settings

_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class KubernetesError(DragomanError):
    """The API server refused a request, failed at it, or could not be reached."""


def connect(settings: Settings) -> AsyncClient:
    try:
        config = KubeConfig.from_file(settings.kubeconfig) if settings.kubeconfig else KubeConfig.from_service_account()
    except lightkube.ConfigError as error:
        raise ConfigError(
            f"There are no credentials for Kubernetes: {error}.",
            "Mount the service account's token in the web Pod, or set KUBECONFIG.",
        ) from error
    # A proxy in the environment is meant for providers and forges.
    return AsyncClient(config, settings.namespace, trust_env=False)


@contextmanager
def explained(action: str, *, ignore: HTTPStatus | None = None) -> Iterator[None]:
    """`action` completes "Kubernetes refused to …". A reply with the status `ignore` only ends the block."""
    try:
        yield
    except ApiError as error:
        status = error.response.status_code
        if status == ignore:
            return
        detail = f"{action} ({status}): {str(error).rstrip('.')}."
        if status in _REFUSALS:
            raise KubernetesError(
                f"Kubernetes refused to {detail}",
                "The operator should check the chart's Role, and the namespace's quotas and admission policies.",
            ) from error
        raise KubernetesError(
            f"Kubernetes failed to {detail}", "The operator should check the API server and the chart's values."
        ) from error
    except httpx2.TransportError as error:
        raise KubernetesError(
            f"The Kubernetes API server could not be reached to {action}: {str(error) or type(error).__name__}.",
            "The operator should check that web replicas can reach it.",
        ) from error
