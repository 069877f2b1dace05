"""Bedrock: its addresses, and requests signed by botocore."""

from typing import Any

import boto3
import httpx2
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials, DeferredRefreshableCredentials
from botocore.exceptions import BotoCoreError, ClientError

from decisionbox_providers.llm.errors import ModelMisconfigured
from decisionbox_providers.llm.providers import Access
from decisionbox_providers.llm.vendors.endpoint import Endpoint, variable
from decisionbox_providers.llm.vendors.settings import Bedrock

_PROVIDER = "bedrock"


def region(config: Bedrock) -> str:
    if "region" in config.model_fields_set:
        return config.region
    return variable("AWS_REGION", "AWS_DEFAULT_REGION") or config.region


def runtime(config: Bedrock, access: Access) -> Endpoint:
    """Where models are called."""
    url = variable("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL")
    return _signed(url or f"https://bedrock-runtime.{region(config)}.amazonaws.com", config, access)


def control(config: Bedrock, access: Access) -> Endpoint:
    """Where models are listed."""
    url = variable("AWS_ENDPOINT_URL_BEDROCK")
    return _signed(url or f"https://bedrock.{region(config)}.amazonaws.com", config, access)


def _signed(url: str, config: Bedrock, access: Access) -> Endpoint:
    url = url.rstrip("/")
    if config.auth_method == "iam_role" and (key := variable("AWS_BEARER_TOKEN_BEDROCK")):
        return Endpoint(_PROVIDER, url, config, access, key)
    try:
        credentials = _credentials(config, access)
    except BotoCoreError as error:
        raise ModelMisconfigured(_PROVIDER, str(error)) from None

    def sign(request: httpx2.Request) -> None:
        try:
            frozen = credentials.get_frozen_credentials()
        except (BotoCoreError, ClientError) as error:
            raise ModelMisconfigured(_PROVIDER, " ".join(str(error).split())) from None
        signed = AWSRequest(request.method, str(request.url), data=request.read())
        SigV4Auth(frozen, "bedrock", region(config)).add_auth(signed)
        request.headers.update(dict(signed.headers))

    return Endpoint(_PROVIDER, url, config, access, sign=sign)


def _credentials(config: Bedrock, access: Access) -> Any:
    if config.auth_method == "access_keys":
        key_id, _, secret = (access.credentials or access.shared_key or "").strip().partition(":")
        if not (key_id and secret):
            raise ModelMisconfigured(_PROVIDER, "Save the access keys as KEY_ID:SECRET.")
        return Credentials(key_id, secret)
    session = boto3.Session(region_name=region(config))
    if (own := session.get_credentials()) is None:
        raise ModelMisconfigured(_PROVIDER, "This machine has no AWS credentials.")
    if config.auth_method != "assume_role":
        return own
    sts = session.client("sts")
    external = {"ExternalId": config.external_id} if config.external_id else {}

    def assume() -> dict[str, str]:
        answer = sts.assume_role(RoleArn=config.role_arn, RoleSessionName="decisionbox", **external)
        given = answer["Credentials"]
        return {
            "access_key": given["AccessKeyId"],
            "secret_key": given["SecretAccessKey"],
            "token": given["SessionToken"],
            "expiry_time": given["Expiration"].isoformat(),
        }

    return DeferredRefreshableCredentials(assume, "assume-role")
