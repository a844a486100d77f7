"""Which values contradict a text, and which only spell it in another way."""

import pytest

from memfile.sources.values import find_mismatch

VITE = "export default {\n  server: { port: 5174 },\n  preview: { port: 4173 },\n}"
COMPOSE = 'services:\n  db:\n    image: postgres:16-alpine\n    ports:\n      - "5433:5432"'


def check(text, source, whole_file=False):
    return find_mismatch(text, list(enumerate(source.split("\n"), start=1)), whole_file)


def both_ways(test):
    return pytest.mark.parametrize("whole_file", [False, True], ids=["lines", "file"])(test)


@both_ways
@pytest.mark.parametrize(
    ("source", "text", "right", "wrong"),
    [
        (VITE, "The dev server runs on port {}", "5174", "4173"),
        (VITE, "The preview is on port {}", "4173", "4174"),
        (VITE, "The dev server is at http://localhost:{}", "5174", "5173"),
        (VITE, "By default the dev server listens on {}", "5174", "5173"),
        ("port: 5174 # was 5173", "The port is {}", "5174", "5173"),
        ("# port: 5173\nport: 5174", "The port is {}", "5174", "5173"),
        ("PORT=8080", "The app is started with `PORT={}`", "8080", "8081"),
        ('port = int(os.getenv("PORT", "8000"))', "The default port is {}", "8000", "8080"),
        ('"dev": "vite --port 3001"', "The dev server uses port {}", "3001", "3000"),
        ("The dev server runs on port 5174.", "Dev serves on port {}", "5174", "5173"),
        (COMPOSE, "The database is PostgreSQL {}", "16", "15"),
        (COMPOSE, "Postgres is published on port {}", "5433", "5434"),
        ("TIMEOUT_MS = 30_000", "The timeout is {}", "30 seconds", "3 seconds"),
        ("TIMEOUT_SECONDS = 30", "Requests time out after {}", "half a minute", "30 minutes"),
        ("const timeout = 30 * 1000", "Requests time out after {}", "30s", "60s"),
        ("CACHE_TTL = 60 * 60 * 24", "The cache lasts {}", "one day", "two days"),
        ("session_ttl = timedelta(days=14)", "Sessions last {}", "two weeks", "three weeks"),
        ("ttl = timedelta(hours=1, minutes=30)", "The TTL is {} minutes", "90", "45"),
        ("let timeout = Duration::from_secs(120);", "The timeout is {} minutes", "2", "3"),
        ('token_expiry: "15m"', "Tokens expire after {}", "900 seconds", "30 minutes"),
        ("REFUND_DAYS = 90", "The refund window is {}", "three months", "30 days"),
        ("REFUND_DAYS = 90", "There is a {}-day refund window", "90", "60"),
        ("MAX_UPLOAD = 5 * 1024 * 1024", "Uploads are limited to {} MB", "5", "10"),
        ("MAX_UPLOAD_BYTES = 5242880", "Uploads are limited to {}MB", "5", "50"),
        ("max_body_size 20m;", "A request body may be {} MB", "20", "10"),
        ("MAX_RETRIES = 3", "A call is retried {} times", "three", "five"),
        ("MAX_RETRIES = 3", "A call is attempted {} times", "four", "six"),
        ("PAGE_SIZE = 25", "A page has {} rows", "twenty-five", "fifty"),
        ("MAX_ROWS = 2_000_000", "An export has at most {} rows", "2 million", "3 million"),
        ("SAMPLE_RATE = 0.25", "The sample rate is {}", "25%", "50%"),
        ("VAT_RATE = 0.2", "VAT is {} percent", "20", "19"),
        ("FEE_CENTS = 250", "The fee is {}", "$2.50", "$3"),
        ('requires-python = ">=3.10"', "Python {} is supported", "3.12", "3.9"),
        ('requires-python = ">=3.10"', "It needs Python {} or newer", "3.10", "3.1"),
        ('"react": "^18.2.0",', "The UI is built with React {}", "18", "19"),
        ('"react": "^18.2.0",', "The UI uses React {}", "18.x", "17.x"),
        ('"node": ">=20"', "Node {} is required", "20", "18"),
        ("node-version: 22", "CI runs on Node {} or newer", "20", "24"),
        ("v20.11.0", "The project uses Node {}", "20", "18"),
        ('version = "2.4.1"', "The current version is {}", "2.4.1", "2.4.0"),
        ('LOG_LEVEL = "info"', "The log level is `{}`", "INFO", "debug"),
        ("region: eu-west-1", "The region is {}", "eu-west-1", "us-east-1"),
        ("region: eu-west-1", 'It deploys to the "{}" region', "eu-west-1", "eu-west-2"),
        ('"outDir": "build",', "`outDir` is `{}`", "./build/", "dist"),
        ('DEFAULT_BRANCH = "main"', "The default branch is '{}'", "main", "master"),
        ('API_PREFIX = "/api/v2"', "The API prefix is `{}`", "/api/v2", "/api/v1"),
        ('"test": "vitest"', "Tests run with `{}`", "npm test", "jest"),
        ('DB_ENGINE = "postgresql"', "The database engine is {}", "Postgres", "MySQL"),
        ('DEFAULT_BRANCH = "main"', "The default branch is {}", "main", "master"),
        ('CURRENCY = "EUR"', "The currency is {}", "euros", "USD"),
        ('"packageManager": "pnpm@9.1.0"', "The package manager is {}", "pnpm", "yarn"),
        ('"strict": true,', "Strict mode is {}", "on", "off"),
        ("DEBUG = False", "`DEBUG` is {}", "False", "True"),
        ("DEBUG = False", "The settings have `DEBUG={}`", "False", "True"),
        ("DISABLE_TELEMETRY = True", "Telemetry is {}", "disabled", "enabled"),
        ("cache:\n  enabled: false", "Caching is {}", "not enabled", "enabled"),
        ("sourcemap: false,", "Source maps are {}", "turned off", "turned on"),
    ],
)
def test_a_true_fact_and_its_false_twin(source, text, right, wrong, whole_file):
    assert check(text.format(right), source, whole_file) is None
    assert check(text.format(wrong), source, whole_file)


@both_ways
@pytest.mark.parametrize(
    ("source", "text"),
    [
        (VITE, "The dev server starts in 2 seconds"),
        (VITE, "The dev server has 4 plugins"),
        (VITE, "The dev server runs on port 5174, not 5173"),
        (VITE, "The dev server moved from port 5173 to 5174"),
        (VITE, "The dev server port was changed in 2025, see #412"),
        (VITE, "Port 5173 is not used by the dev server"),
        (VITE, "Two ports are configured"),
        (VITE, "The server port is set in `vite.config.ts:2`"),
        ("PORTS = [80, 443, 8080]", "There are 3 ports"),
        ("RETRY_DELAYS = [1, 2, 5, 10]", "A call is retried 4 times"),
        ('python: ["3.10", "3.11", "3.12"]', "CI tests three Python versions"),
        ('target-version = "py312"', "Ruff targets Python 3.12"),
        ("WORKERS = 4\nTHREADS = 8", "There are 32 threads in total"),
        ("WORKERS = 4\nTHREADS = 8", "The workers handle 32 requests at once"),
        ("POOL_SIZE = 10\nMAX_OVERFLOW = 5", "The pool opens at most 15 connections"),
        ("RETRIES = 3\nRETRY_DELAY = 10", "Retrying gives up after 30 seconds"),
        ("WORKERS = 2 * cpu_count() + 1", "There are 9 workers"),
        ("BASE_PORT = 8000\nADMIN_PORT = BASE_PORT + 1", "The admin port is 8001"),
        ("REQUESTS_PER_MINUTE = 100", "The limit is 6000 requests per hour"),
        ("if len(name) < 65:", "A name has at most 64 characters"),
        ("REFUND_DAYS = 90", "Refunds above 500 EUR need approval"),
        ("REFUND_DAYS = 90", "The refund window is 90 days, and 14 days in Norway"),
        ("RATE_LIMIT = 100", "The rate limit was agreed with 3 partners"),
        ("RATE_LIMIT = 100", "Going over the rate limit gives a 429"),
        ("RATE_LIMIT = 100", "The rate limiter answers with HTTP 429"),
        ("timeout-minutes: 30", "The build takes about 5 minutes"),
        ('cron: "0 3 * * 1"', "The job runs every 7 days at 03:00"),
        ("MAX_UPLOAD = 5_000_000", "Uploads are limited to 4.8 MiB"),
        ('LOG_LEVEL = "info"', "The log level is set in `settings.py`"),
        ('LOG_LEVEL = "info"', "The log level can be set to `debug`"),
        ('LOG_LEVEL = "info"', "The log level is read by `setup_logging`"),
        ('LOG_LEVEL = "info"', "The log level is overridden with `--verbose`"),
        ('"build": "tsc -p ."', "The build goes to `dist/`"),
        ('DEFAULT_BRANCH = "main"', "The default branch is protected"),
        ('DB_ENGINE = "postgresql"', "The database engine is fast"),
        ('LANGUAGE = "de"', "The language is German"),
        ("region: eu-west-1", "The region is Ireland"),
        ("model: str", "The model is `small-2`"),
        ("model = settings.chosen", "The model is `small-2`"),
        ('"@types/node": "^26.0.1",\n"dirs": "5.0.1"', "Node 24 searches the parent dirs, up to 3"),
        ("log_level = DEFAULT_LEVEL", "The log level is `info`"),
        ('DB_URL = "postgres://db/shop"', "The database is named `shop`"),
        ("DEBUG = False", "Debug is enabled only in development"),
        ("DEBUG = False", "Debug output is on stderr"),
        ('"strict": true,', "Implicit any is disabled by strict mode"),
        ("cache: true\ntest:\n  cache: false", "The cache is off in tests"),
    ],
)
def test_a_true_fact_in_other_words(source, text, whole_file):
    assert check(text, source, whole_file) is None


def test_both_values_and_the_line_are_given():
    found = check("Requests time out after 30 seconds", "RETRIES = 2\nTIMEOUT = 45 * time.Second")
    assert found == ("30 seconds", "45 * time.Second", 2)


@pytest.mark.parametrize(
    "odd", ["9" * 900, "9**9**9**9", "1 << 99999", "0x", "1." * 400, "0", '""']
)
def test_odd_values_are_no_error(odd):
    assert check(f"The limit is {odd} rows per hour", f"LIMIT = {odd}") is None
    assert check("The port is 80", f"port = 80\nLIMIT = {odd}", whole_file=True) is None
