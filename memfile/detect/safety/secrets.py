"""Credentials in text: finding them, and masking them for output."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.matcher import across_lines, merged, replaced
from memfile.detect.safety import passwords

MARKER = "REDACTED"

_PRIVATE_KEY = "a private key"
_GAP = r"(?:[\s>]|\\[rn]){0,40}+"
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,80}}){{0,4}}"
    rf"(?P<body>(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)*+)"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}){{0,2}}{_GAP}-----END [A-Z0-9 ]{{1,40}}-----)?"
)
# How OpenSSH, PKCS #1, PKCS #8, EC and Ed25519 private keys start in base64.
_KEY_OPENINGS = (
    "b3BlbnNzaC1rZXktdjE",
    "IBAAK",
    "IBADANBgkqhkiG9w0",
    "MHcCAQEEI",
    "MC4CAQAwBQYDK2V",
)
_KEY_BODY = rf"\b(?:MII\w{{3}})?(?:{'|'.join(_KEY_OPENINGS)})(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)++"
_KEY_LINE = r"(?<![^\s\"'`])[+-]?((?:[A-Za-z0-9+/]{6})?[A-Za-z0-9+/]{64})(?![^\s\"'`])"


def find(text: str) -> Iterator[Hit]:
    yield from merged([*_private_keys(text), *_vendor_tokens(text), *passwords.find(text)])


def to_hide(text: str) -> list[Hit]:
    """The secrets, also when wrapped over two lines, and what may be a line of a private key."""
    return merged([*find(text), *across_lines(find, text), *_key_lines(text)])


def mask(text: str) -> str:
    return replaced(text, to_hide, lambda secret: _prefix_of(secret) + MARKER)


def _private_keys(text: str) -> Iterator[Hit]:
    if "PRIVATE KEY" in text:
        for match in re.finditer(_KEY_BLOCK, text):
            if match["body"].strip("xX \r\n") or not _is_mention(text, match.end()):
                yield Hit(*match.span(), _PRIVATE_KEY)
    if any(opening in text for opening in _KEY_OPENINGS):
        for match in re.finditer(_KEY_BODY, text):
            yield Hit(*match.span(), _PRIVATE_KEY)


def _is_mention(text: str, end: int) -> bool:
    """Whether a key's first line, with no body after it, is quoted or followed by a stand-in."""
    after = text[end : end + 40].replace("\\n", " ").lstrip()
    return after.startswith((*"`'\"…<[({$*", "...", "your", "YOUR")) or "..." in after


def _key_lines(text: str) -> Iterator[Hit]:
    """Lines of a PEM body. Alone, they could as well be a certificate's, so they are no finding."""
    if max(map(len, text.split()), default=0) >= 64:
        for match in re.finditer(_KEY_LINE, text):
            line = match[1]
            is_mixed = sum(map(str.isupper, line)) >= 16 and sum(map(str.islower, line)) >= 8
            if is_mixed and MARKER not in line:
                yield Hit(*match.span(1), _PRIVATE_KEY)


# What it is, the prefixes it starts with, and a pattern for the rest.
_TOKENS = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20}\w*"),
    ("a GitHub token", "github_pat_", r"\w{22,}"),
    ("a GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas-", r"[\w-]{20,}(?:\.[\w-]+)*"),
    ("an AWS access key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    ("an Amazon Bedrock key", "ABSK", r"[A-Za-z0-9+/]{100,}=*"),
    ("an Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{16,20}\b"),
    ("a Google API key", "AIza", r"[\w-]{30,}"),
    ("a Google OAuth credential", "GOCSPX- ya29. 1//0", r"[\w-]{24,}(?:\.[\w-]+)*"),
    ("an Anthropic key", "sk-ant-", r"[\w-]{20,}"),
    ("an OpenRouter key", "sk-or-", r"[\w-]{20,}"),
    ("an OpenAI key", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{20,}"),
    ("an API key", "sk-", r"[\w-]{20,}"),
    ("a Groq key", "gsk_", r"[A-Za-z0-9]{40,}"),
    ("an xAI key", "xai-", r"[A-Za-z0-9]{40,}"),
    ("a Perplexity key", "pplx-", r"[A-Za-z0-9]{40,}"),
    ("an NVIDIA key", "nvapi-", r"[\w-]{40,}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    ("a Replicate token", "r8_", r"[A-Za-z0-9]{35,}"),
    ("a LangSmith key", "lsv2_", r"\w{32,}"),
    ("a Pinecone key", "pcsk_", r"\w{40,}"),
    ("a Tavily key", "tvly-", r"[\w-]{28,}"),
    ("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", r"[A-Za-z0-9]{16,}"),
    ("a webhook signing secret", "whsec_", r"[A-Za-z0-9+/]{24,}=*"),
    ("a Square token", "sq0atp- sq0csp-", r"[\w-]{22,}"),
    ("a Shopify token", "shpat_ shpca_ shppa_ shpss_", r"[A-Za-z0-9]{32,}"),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", r"\d[\w-]{15,}"),
    ("a Slack webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/[\w/]{30,}"),
    ("a Discord webhook", "discord.com/ discordapp.com/", r"api/webhooks/\d+/[\w-]{30,}"),
    ("a SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{30,}"),
    ("a Mailgun key", "key-", r"[a-f0-9]{32}\b"),
    ("a Brevo key", "xkeysib-", r"[\w-]{64,}"),
    ("a Resend key", "re_", r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b"),
    ("a Twilio key", "SK", r"[a-f0-9]{32}\b"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{30,}"),
    ("a PyPI token", "pypi-", r"[A-Z][\w-]{40,}"),
    ("a RubyGems key", "rubygems_", r"[a-f0-9]{48}"),
    ("a Docker token", "dckr_pat_ dckr_oat_", r"[\w-]{24,}"),
    ("an Artifactory key", "AKCp", r"[A-Za-z0-9]{60,}"),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", r"[A-Za-z0-9]{40,}"),
    ("a Heroku key", "HRKU-", r"[\w-]{36,}"),
    ("a Netlify token", "nfp_", r"[A-Za-z0-9]{36,}"),
    ("a Fly.io token", "fo1_ fm2_", r"[\w+/-]{40,}=*"),
    ("a Supabase key", "sbp_ sb_secret_", r"[\w-]{30,}"),
    ("a PlanetScale credential", "pscale_tkn_ pscale_pw_", r"[\w-]{30,}"),
    ("a Databricks token", "dapi", r"[a-f0-9]{32}\b"),
    ("a Vault token", "hvs. hvb.", r"[\w-]{24,}"),
    ("a Doppler token", "dp.pt. dp.st. dp.sa.", r"(?:\w{1,35}\.)?[A-Za-z0-9]{40,}"),
    ("a 1Password token", "ops_", r"eyJ[\w+/-]{60,}=*"),
    ("a Pulumi token", "pul-", r"[a-f0-9]{40}"),
    ("a Tailscale key", "tskey-", r"[\w-]{24,}"),
    ("a Grafana token", "glsa_ glc_", r"[\w+/]{32,}=*"),
    ("a Sentry token", "sntrys_ sntryu_", r"[\w+/=]{40,}"),
    ("a New Relic key", "NRAK-", r"[A-Z0-9]{27}"),
    ("a Sonar token", "sqp_ squ_ sqa_", r"[a-f0-9]{40}"),
    ("a CircleCI token", "CCIPAT_", r"\w{40,}"),
    ("a Postman key", "PMAK-", r"[a-f0-9-]{50,}"),
    ("an Atlassian token", "ATATT3 ATCTT3", r"[\w=-]{40,}"),
    ("a Linear key", "lin_api_", r"[A-Za-z0-9]{32,}"),
    ("a Notion token", "ntn_ secret_", r"[A-Za-z0-9]{40,}"),
    ("a Figma token", "figd_", r"[\w-]{36,}"),
    ("a private key", "AGE-SECRET-KEY-", r"1[A-Z0-9]{50,}"),
    ("a JSON Web Token", "eyJ", r"[\w-]{8,500}+\.[\w-]{8,}+\.[\w-]{8,}"),
)
# Tokens whose telltale is not at the start: what it is, the telltale, and the whole pattern.
_INFIXED = (
    ("a Telegram bot token", ":AA", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    ("a Terraform token", ".atlasv1.", r"\b\w{14}\.atlasv1\.[\w=-]{60,}"),
    ("a Mailchimp key", "-us", r"\b[a-f0-9]{32}-us\d\d?\b"),
    ("an Azure client secret", "Q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    ("a signed URL", "sig=", r"(?<=[?&]sig=)[\w%+/]{40,}=*"),
)
_PREFIXES = " ".join(prefixes for _, prefixes, _ in _TOKENS).split()
_STAND_INS = ("example", "xxxxx", "your", "redacted", "placeholder")


def _vendor_tokens(text: str) -> Iterator[Hit]:
    """Credentials that their issuer made recognisable."""
    long_words = " ".join(re.findall(r"(?<!\S)\S{20,}", text))
    if not long_words:
        return
    patterns = []
    for what, prefixes, rest in _TOKENS:
        for prefix in prefixes.split():
            if prefix in long_words:
                start = re.escape(prefix)
                patterns.append((what, rf"{start}(?<![A-Za-z0-9]{start}){rest}"))
    patterns += [(what, pattern) for what, telltale, pattern in _INFIXED if telltale in long_words]
    for what, pattern in patterns:
        for match in re.finditer(pattern, text, re.ASCII):
            if not _is_stand_in(match[0]):
                yield Hit(*match.span(), what)


def _prefix_of(secret: str) -> str:
    """The part of `secret` that only names its issuer."""
    return max(filter(secret.startswith, _PREFIXES), key=len, default="")


def _is_stand_in(token: str) -> bool:
    """Whether `token` is a documentation sample, or a hyphenated name such as `sk-learn-…`."""
    rest = token.removeprefix(_prefix_of(token))
    if any(word in rest.lower() for word in _STAND_INS) or not rest.strip("0-_"):
        return True
    parts = rest.replace("_", "-").split("-")
    return len(parts) > 2 and all(len(part) < 4 or _is_word(part) for part in parts)


def _is_word(part: str) -> bool:
    return len(part) < 16 and part.isalpha() and (part[1:].islower() or part.isupper())
