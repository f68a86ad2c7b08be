"""Which language model the environment's variables ask for, if any. `.env.example` lists them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

OFF = ("none", "deterministic")
ALIASES = {
    "chatgpt": "openai",
    "claude": "anthropic",
    "grok": "xai",
    "glm": "zai",
    "kimi": "moonshot",
    "qwen": "dashscope",
}
PROVIDERS = (*ALIASES.values(), "deepseek", "minimax")  # each has a key variable of its own
OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
KIMI_URL, KIMI_MODEL = "https://api.kimi.com/coding/v1", "k3"  # the defaults of the organisers' example

# The platform's variables and whom they imply. A key comes first, since an address is of no use without one.
PLATFORM_VARIABLES = {
    f"{vendor.upper()}_{suffix}": ALIASES.get(vendor, vendor)
    for suffix in ("API_KEY", "BASE_URL", "MODEL")
    for vendor in ("openai", "anthropic", "kimi")
}


class ModelConfigurationError(Exception):
    """Its text names variables and never quotes them, since a key may have been pasted into any."""


class Settings(NamedTuple):
    """All but the key, so that they can be recorded. What is None is not sent."""

    provider: str
    name: str
    base_url: str
    api_mode: str  # responses, chat or anthropic
    timeout_seconds: float
    max_retries: int
    top_k_candidates: int
    max_calls: int | None = None  # None leaves the budget to the game
    temperature: float | None = None
    seed: int | None = None
    max_tokens: int | None = None


def filled(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that have a value."""
    return {name: value.strip() for name, value in environment.items() if value.strip()}


def wants_model(variables: Mapping[str, str], *, platform_counts: bool) -> bool:
    """`platform_counts` says whether the platform's variables are enough, without MODEL_PROVIDER."""
    if variables.get("OBSERVER_MODEL_DISABLED") == "1" or variables.get("MODEL_PROVIDER", "").lower() in OFF:
        return False
    switches = ("MODEL_PROVIDER", "MODEL_REPLAY", *(PLATFORM_VARIABLES if platform_counts else ()))
    return any(name in variables for name in switches)


def provider_of(variables: Mapping[str, str]) -> str:
    if named := variables.get("MODEL_PROVIDER", "").lower():
        return ALIASES.get(named, named)
    return next(provider for name, provider in PLATFORM_VARIABLES.items() if name in variables)


def read_settings(provider: str, variables: Mapping[str, str]) -> Settings:
    name_variable = f"{_vendor(provider, variables)}_MODEL"
    name = variables.get("MODEL_NAME") or variables.get(
        name_variable, KIMI_MODEL if name_variable == "KIMI_MODEL" else ""
    )
    if not name:
        raise ModelConfigurationError(f"MODEL_NAME and {name_variable} are empty; give the model's name in one")
    return Settings(
        provider,
        name,
        *_endpoint(provider, variables),
        timeout_seconds=number(variables, "LLM_TIMEOUT_SECONDS", 30, minimum=0.001),
        max_retries=int(number(variables, "LLM_MAX_RETRIES", 1, minimum=0)),
        top_k_candidates=int(number(variables, "LLM_TOP_K_CANDIDATES", 12, minimum=1)),
        max_calls=_whole_if_set(variables, "LLM_MAX_CALLS", minimum=0),
        temperature=number(variables, "LLM_TEMPERATURE", 0, minimum=0) if "LLM_TEMPERATURE" in variables else None,
        seed=_whole_if_set(variables, "LLM_SEED", minimum=0),
        max_tokens=_whole_if_set(variables, "LLM_MAX_TOKENS", minimum=1),
    )


def _vendor(provider: str, variables: Mapping[str, str]) -> str:
    """Which group of the platform's variables holds the provider's settings."""
    if provider == "moonshot" and any(f"KIMI_{suffix}" in variables for suffix in ("API_KEY", "BASE_URL", "MODEL")):
        return "KIMI"
    return "ANTHROPIC" if provider == "anthropic" else "OPENAI"


def _endpoint(provider: str, variables: Mapping[str, str]) -> tuple[str, str]:
    """The base URL and the API's mode."""
    if provider == "anthropic":
        return _url(variables, "ANTHROPIC_BASE_URL", ANTHROPIC_URL), "anthropic"
    if _vendor(provider, variables) == "KIMI" and "MODEL_BASE_URL" not in variables:
        return _url(variables, "KIMI_BASE_URL", KIMI_URL), "chat"
    on_platform_url = "OPENAI_BASE_URL" in variables and "MODEL_BASE_URL" not in variables
    url_variable = "OPENAI_BASE_URL" if on_platform_url else "MODEL_BASE_URL"
    if provider != "openai":
        return _url(variables, url_variable, ""), "chat"
    # By the platform's custom its variables mean chat completions, which is all that most proxies offer.
    usual_mode = "chat" if on_platform_url or "MODEL_PROVIDER" not in variables else "responses"
    mode = variables.get("MODEL_API_MODE", usual_mode).lower()
    if mode not in ("responses", "chat"):
        raise ModelConfigurationError("MODEL_API_MODE must be responses or chat")
    return _url(variables, url_variable, OPENAI_URL), mode


def _url(variables: Mapping[str, str], name: str, default: str) -> str:
    url = variables.get(name, default).rstrip("/")
    if not re.fullmatch(r"https?://[^\s@?#]+", url):
        raise ModelConfigurationError(f"{name} must be an http(s):// address with no password or query in it")
    return url


def number(variables: Mapping[str, str], name: str, default: float, minimum: float) -> float:
    try:
        value = float(variables.get(name, default))
    except ValueError:
        value = math.nan
    if not minimum <= value < math.inf:
        raise ModelConfigurationError(f"{name} must be a number, at least {minimum:g}")
    return value


def _whole_if_set(variables: Mapping[str, str], name: str, minimum: int) -> int | None:
    if name not in variables:
        return None
    if not re.fullmatch(r"[0-9]{1,19}", variables[name]) or int(variables[name]) < minimum:
        raise ModelConfigurationError(f"{name} must be a whole number, at least {minimum}")
    return int(variables[name])


def read_key(provider: str, variables: Mapping[str, str]) -> str:
    name = label = f"{provider.upper()}_API_KEY" if provider in PROVIDERS else "MODEL_API_KEY"
    vendor = _vendor(provider, variables)
    # The platform's key goes only to the platform's address.
    is_at_home = "MODEL_BASE_URL" not in variables and "OPENAI_BASE_URL" in variables
    if vendor == "KIMI" and ("KIMI_API_KEY" in variables or name not in variables):
        name = label = "KIMI_API_KEY"
    elif vendor == "OPENAI" and name not in variables and is_at_home and "OPENAI_API_KEY" in variables:
        name = label = "OPENAI_API_KEY"
    if "MODEL_API_KEY_ENV" in variables:
        name, label = variables["MODEL_API_KEY_ENV"], "the variable that MODEL_API_KEY_ENV names"
    key = variables.get(name, "")
    if not re.fullmatch(r"[!-~]+", key):
        raise ModelConfigurationError(f"{label} must hold the key, in ASCII, with no space or comment after it")
    return key
