import base64
import hashlib
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memfile.detect.safety import secrets
from support import fact


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def pem(kind, newline="\n"):
    body = base64.b64encode(random.Random(1).randbytes(150)).decode()
    lines = [body[at : at + 64] for at in range(0, len(body), 64)]
    return newline.join([f"-----BEGIN {kind}-----", *lines, f"-----END {kind}-----"])


def found(text):
    return [text[hit.start : hit.end] for hit in secrets.find(text)]


HEX = "0123456789abcdef"
PASSWORD = "Tr" + noise(7) + "4!"
TOKENS = {
    "a GitHub token": "ghp_" + noise(36),
    "a GitLab token": "glpat-" + noise(20),
    "an AWS access key": "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "a Google API key": "AIza" + noise(35),
    "an Anthropic key": "sk-ant-api03-" + noise(93) + "AA",
    "an OpenAI key": "sk-proj-" + noise(120),
    "an API key": "sk-" + noise(48),
    "a Stripe key": "sk_live_" + noise(24),
    "a Slack token": f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "a Slack webhook": f"hooks.slack.com/services/T{noise(8)}/B{noise(9)}/{noise(24)}",
    "a SendGrid key": f"SG.{noise(22)}.{noise(43)}",
    "a Hugging Face token": "hf_" + noise(34, string.ascii_letters),
    "an npm token": "npm_" + noise(36),
    "a Telegram bot token": f"{noise(9, string.digits)}:AA{noise(33)}",
    "a JSON Web Token": f"eyJ{noise(17)}.eyJ{noise(40)}.{noise(43)}",
}


@pytest.mark.parametrize("what", TOKENS)
def test_a_vendor_token_is_named_and_masked(what):
    token = TOKENS[what]
    text = fact(f"CI uses `{token}`.")
    assert [(text[start:end], name) for start, end, name in secrets.find(text)] == [(token, what)]
    assert token[-12:] not in secrets.mask(text)


@pytest.mark.parametrize("password", [PASSWORD, "hunter" + "2", "Winter" + "2026", "p@ss" + "W0rd"])
@pytest.mark.parametrize(
    "form",
    [
        "postgres://app:{}@db.shop.example/orders",
        "redis://:{}@localhost:6379",
        "DB_PASSWORD={}",
        "`export PGPASSWORD={}`",
        "SMTP_PASS='{}'",
        '{{"password": "{}"}}',
        "**Password:** {}",
        "**Password**: `{}`",
        "Server=db;Pwd={};Port=1",
        "The staging password is {}.",
        "The password for the admin account is `{}`",
        "Sign in as ops with password {}",
        "Grafana login: admin / {}",
        "psql --password {} -h db",
        "mysql -u root -p{} shop",
        "curl -u ops:{} localhost",
    ],
)
def test_a_password_is_found_by_what_introduces_it(form, password):
    text = fact(form.format(password))
    assert found(text) == [password]
    assert secrets.mask(text) == fact(form.format("REDACTED"))


@pytest.mark.parametrize("key", [noise(40), noise(32, HEX), f"{noise(13)}/{noise(7)}+{noise(18)}"])
@pytest.mark.parametrize(
    "form",
    [
        "aws_secret_access_key = {}",
        "MAPS_KEY={}",
        "clientSecret: '{}'",
        "X-Api-Key: {}",
        "Authorization: Bearer {}",
        "Authorization: Basic {}",
        "https://shop.example/feed?token={}&page=2",
        "The API key for billing is {}",
        "The deploy token is `{}`",
        "deploy --token {}",
    ],
)
def test_a_random_key_is_found_by_what_introduces_it(form, key):
    assert found(fact(form.format(key))) == [key]


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {hashlib.sha1(b'a').hexdigest()}",
        f"sha256: {hashlib.sha256(b'a').hexdigest()}",
        f"integrity sha384-{base64.b64encode(hashlib.sha384(b'a').digest()).decode()}",
        f"The cache key is {noise(32, HEX)}",
        "Tenant 3f2b8c1e-9d4a-4e7b-8a61-0c5d2e9f7b13",
        "The key is in STRIPE_SECRET_KEY",
        "The password is stored in 1Password",
        "The password is bcrypt-hashed, and the old password was SHA-256",
        "Minimum password: 12-characters",
        "DB_PASSWORD=$DB_PASSWORD",
        "password: ${{ secrets.DB_PASSWORD }}",
        "password=<your password>",
        "password = os.environ['DB_PASSWORD']",
        "password: config.database.password",
        "password: op://shop/db/password",
        "PASSWORD=changeme",
        "DB_PASSWORD=testpass make test",
        "POSTGRES_PASSWORD=postgres",
        "password: required",
        "password reset: src/auth/reset2.py:14",
        "postgres://user:password@localhost/shop",
        "https://x-access-token:${TOKEN}@git.example/shop",
        "API_KEY=your-api-key-here",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "ghp_" + "x" * 36,
        "sk-learn-classification-pipeline-v2",
        "max_token: 4096",
        "auth: Auth0ClientV2Provider",
        "Reset password e2e-tests are flaky",
        'password: "Please enter your password"',
        "Second pass: es2022",
        "PWD=/srv/shop2",
        "Keys start with `-----BEGIN RSA PRIVATE" + " KEY-----`",
        "MEMORY.md:7:3: error secret: a password in a URL",
        "src/components/Checkout2/PaymentMethodSelector/SavedCardListItem",
        "- Reset the password\n- build2026 is the tag",
    ],
)
def test_what_only_resembles_a_secret_is_left_alone(text):
    assert found(text) == []
    assert secrets.mask(text) == text


def test_a_passphrase_is_a_password():
    words = ["amber", "walrus", "candle", "orbit"]
    assert found(fact(f"The password is {'-'.join(words)}")) == ["-".join(words)]
    assert found(f'password = "{" ".join(words)}"') == [" ".join(words)]


@pytest.mark.parametrize("newline", ["\n", "\r\n  ", " ", "\\n"])
def test_a_private_key_is_one_finding(newline):
    key = pem("RSA PRIVATE KEY", newline)
    assert found(f"- Deploy with {key}\n- Next item") == [key]


def test_a_line_out_of_a_private_key_is_masked():
    assert secrets.mask("+ " + pem("PRIVATE KEY").splitlines()[2]) == "+ REDACTED"


def test_a_certificate_is_no_secret():
    assert found(pem("CERTIFICATE")) == []


def test_the_mask_keeps_only_the_vendor_prefix():
    assert secrets.mask(f"TOKEN={TOKENS['a GitHub token']} ok") == "TOKEN=ghp_REDACTED ok"


PIECES = [*TOKENS.values(), PASSWORD, pem("PRIVATE KEY"), "password", "token", " is ", "Bearer "]


@given(st.lists(st.sampled_from([*PIECES, "://", "REDACTED", *"=:@'\"`*. \nİ"])).map("".join))
def test_masked_text_is_clean_and_stable(text):
    masked = secrets.mask(text)
    assert found(masked) == []
    assert secrets.mask(masked) == masked


def test_a_password_of_letters_in_a_url_with_no_user():
    assert list(secrets.find("redis://:" + "kq" * 3 + "vbn@cache:6379"))
    assert not list(secrets.find("redis://:" + "redispass@redis:6379"))
