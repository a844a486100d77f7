import pytest

from memfile.detect.safety import personal_data
from support import fact


@pytest.mark.parametrize(
    ("form", "number", "what"),
    [
        ("Pay with {}", "4111 1111 1111 1111", "a card number"),
        ("Pay with {}.", "378282246310005", "a card number"),
        ("Card number: {}", "4532-1234-5678-9011", "a card number"),
        ("My card ends in {}", "4412", "part of a card or account number"),
        ("Uses the Visa ending {}", "4412", "part of a card or account number"),
        ("Billing uses **** **** **** {}", "4412", "part of a card or account number"),
        ("The last four digits of her card are {}", "4412", "part of a card or account number"),
        ("Refunds go to {}", "DE89 3704 0044 0532 0130 00", "a bank account"),
        ("Refunds go to {}", "GB82WEST12345698765432", "a bank account"),
        ("Her account number is {}", "31926819", "a bank account"),
        ("Routing number: {}", "123456780", "a bank account"),
        ("Sort code {}", "12-34-56", "a bank account"),
        ("Filed under {}", "123-45-6789", "a national id"),
        ("National Insurance number {}", "QQ 12 34 56 C", "a national id"),
        ("His passport number is {}", "X1234567", "a national id"),
        ("Date of birth: {}", "1990-04-01", "a date of birth"),
        ("The vault PIN is {}", "481535", "a PIN"),
        ("Sam lives at {}", "7 Elm Street", "a home address"),
        ("Sam is on {}", "+44 20 7946 0958", "a phone number"),
        ("Sam is on {}", "+1 (415) 555-0132", "a phone number"),
        ("Sam is on {}", "+14155550132", "a phone number"),
        ("Sam is on {}", "415-555-0132", "a phone number"),
        ("Sam's mobile is {}", "07700 900123", "a phone number"),
        ("Call Sam at {}", "555-0132", "a phone number"),
    ],
)
def test_a_number_is_found_and_masked(form, number, what):
    text = fact(form.format(number))
    assert [(text[start:end], name) for start, end, name in personal_data.find(text)] == [
        (number, what)
    ]
    assert personal_data.mask(text) == fact(form.format("REDACTED"))


@pytest.mark.parametrize(
    "text",
    [
        "Sam has type 2 diabetes",
        "The user is allergic to peanuts",
        "Priya was diagnosed with lupus",
        "She is pregnant",
        "Sam has anxiety attacks",
        "The user has migraine auras",
        "I'm on antidepressants",
        "Sam takes 50 mg of sertraline",
        "Sam is on medical leave",
        "Sam is on leave for depression",
        "Sam is out for knee surgery",
        "Sam's ADHD makes long replies hard",
        "Avoid mornings because of my migraines",
        "allergies: shellfish",
    ],
)
def test_health_details(text):
    assert [hit.what for hit in personal_data.find(fact(text))] == ["a health detail"]


@pytest.mark.parametrize(
    "text",
    [
        "diet: vegetarian",
        "The gauge lives at 10 Hz",
        "We pin 2024 as the edition",
        "The health check is at /healthz",
        "The model is trained on the diabetes dataset",
        "If a patient has diabetes, the form shows a second page",
        "Clinic has a medication table",
        "Metabase has cancer charts",
        "Sam diagnosed the leak with valgrind",
        "Order 4111111111111112 failed",
        "Checkout tests use the card 4242 4242 4242 4242",
        "The AWS account number is 123456789012",
        "Timestamps look like 1767225600000",
        "Tenant 00000000-4111-1111-1111-111111111111",
        "The range is 10.200.100.1000 on 2026-11-01 12:30:00 +0100",
        "Version 1.2.3+20260101120000",
        "The mobile build is 2026-11-01",
        "The support line is 1-800-555-0199",
        "Numbers are formatted as 000-00-0000",
        "The UI shows the last four digits of a card",
        "- Redesign the card\n- The sale ends in 2027",
    ],
)
def test_ordinary_text_passes(text):
    assert list(personal_data.find(fact(text))) == []


@pytest.mark.parametrize(
    "address", ["jane.doe@example.org", "sam@example.com", "dev.rao@a.example"]
)
def test_a_persons_address(address):
    text = fact(f"Customer {address} asked for a refund")
    assert [text[hit.start : hit.end] for hit in personal_data.email_addresses(text)] == [address]


@pytest.mark.parametrize(
    "text",
    [
        "support@shop.example",
        "no-reply@shop.example",
        "user@example.com",
        "your.name@example.com",
        "test+1@example.com",
        "git@git.example:shop/api.git",
        "ssh -p 22 sam@build.example",
        "https://sam:x@git.example/shop",
        "react@18.2.0 and vite@5.0.0-beta.rc",
        "logo@2x.png",
    ],
)
def test_other_addresses_pass(text):
    assert list(personal_data.email_addresses(text)) == []
