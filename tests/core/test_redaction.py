import pytest

from memory.predicates.redaction import clean, clean_blocks, clean_json, clean_name

# Built here, so that no scanner takes this file for a leak.
SECRETS = [
    "ghp_" + "a" * 36,
    "sk-ant-api03-" + "Ab1_" * 12,
    "AKIA" + "Q7" * 8,
    "xoxb-" + "1234567890-" * 2 + "abc",
    "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + "." + "c" * 12,
    "holdfast_" + "0f" * 24,
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + ("M" * 64 + "\n") * 3 + "Ab==\n-----END RSA PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_credential_goes_and_its_sentence_stays(secret):
    assert clean(f"Use {secret} for the mirror.") == "Use [redacted] for the mirror."


@pytest.mark.parametrize(
    "sentence",
    [
        "postgres://app:{}@db/app",
        "DB_PASSWORD={}",
        'set "api_key": "{}" there',
        "the wifi password is {}.",
        "Authorization: Bearer {}",
        "mysql --password {} app",
        "mysql -u root -p{} app",
        "curl -u admin:{} https://shop.example",
        "The password for the db is {}",
        "I changed my password to {}",
        "**Password:** {}",
        "<password>{}</password>",
        "DB_PASS={}",
    ],
)
def test_a_value_is_known_as_secret_by_its_place(sentence):
    assert clean(sentence.format("tr0ub4dor9horse")) == sentence.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Order 123e4567-e89b-12d3-a456-426614174000",
        "The password is stored in Vault",
        "token = read_token()",
        "The password is 16-characters long",
        "The token is base64-encoded",
        "password: required",
        "PWD=/home/ana",
        "Wrap it in <private> tags, and it is dropped",
        "API_KEY=${API_KEY}",
        "max_token: 100000",
        "Bearer authentication is required",
        "http://localhost:8000/people/@ana",
        "We use task-runner-configuration-v2 and sk-learn",
    ],
)
def test_what_is_no_credential_is_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private> b", "a  b"),
        ("a <PRIVATE>x\n<private>y</private>z</Private> b", "a  b"),
        ("a <private>never closed", "a "),
    ],
)
def test_private_spans_go(text, kept):
    assert clean(text) == kept


def test_a_private_span_may_run_across_text_blocks():
    blocks = [{"type": "text", "text": "a <private>x"}, {"type": "text", "text": "y</private> b"}]
    assert [block["text"] for block in clean_blocks(blocks)] == ["a ", " b"]


def test_thinking_that_was_changed_loses_its_signature():
    kept = {"type": "thinking", "thinking": "plain", "signature": "c2ln"}
    changed = kept | {"thinking": SECRETS[0]}
    assert clean_blocks([kept, changed]) == [kept, {"type": "thinking", "thinking": "[redacted]"}]


def test_a_tools_input_is_cleaned_by_key_and_by_value():
    given = {"password": "open sesame", "args": [{"url": f"https://x/{SECRETS[0]}"}], "n": 1}
    assert clean_json(given) == {"password": "[redacted]", "args": [{"url": "https://x/[redacted]"}], "n": 1}


def test_names_that_differ_only_in_a_secret_stay_different():
    first, second = clean_name("chat-ghp_" + "a" * 36), clean_name("chat-ghp_" + "b" * 36)
    assert first != second and "ghp_" not in first + second
