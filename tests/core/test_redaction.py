import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.redaction.__main__ import is_right
from benchmarks.redaction.lines import ordinary_lines, secret_lines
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
        "The password is: {}",
        "Password (staging): {}",
        "CREATE ROLE app WITH PASSWORD '{}';",
        "password：{}",
        "密码：{}，请勿外传",
        "Пароль: {}",
        "API key:\n{}",
        "deploy --api-key {} --now",
        "OPENAI_KEY: {}",
        "SECRET_KEY_BASE={}",
        "https://shop.example/login?password={}&next=home",
        "Server=db;Pwd={};Encrypt=true",
    ],
)
def test_a_value_is_known_as_secret_by_its_place(sentence):
    for secret in ("tr0ub4dor9horse", "Zk3" + "vQ8mW1xT5nB7cY2dLp9"):
        assert clean(sentence.format(secret)) == sentence.format("[redacted]")


@pytest.mark.parametrize(
    "sentence", ["DB_PASSWORD={}", "The password is {}.", "Пароль: {}", "password: '{}'"]
)
def test_a_password_goes_whole_whatever_its_symbols(sentence):
    for secret in (
        "$ummer2024",
        "$Kq7vX2m",
        "ab3&Kq7vX2m",
        "Kq7;vX,2m",
        "Kq7(vX2m",
        "hunter22!",
        "3.14-pie",
        "2024.10-Sommer",
        "ABC-1234",
        "солнце2024",
    ):
        assert clean(sentence.format(secret)) == sentence.format("[redacted]")


def test_a_plain_word_is_a_password_where_nothing_else_could_stand():
    for sentence in ("POSTGRES_PASSWORD={}", "Password: {}", 'password = "{}"', "mysql --password {} app"):
        assert clean(sentence.format("sunshine")) == sentence.format("[redacted]")


def test_the_labelled_lines_are_told_apart():
    """Only the tuning part: a failure here must not show a held-out line."""
    for lines, least in ((secret_lines(), 0.97), (ordinary_lines(), 0.99)):
        verdicts = [is_right(line) for line in lines if not line.held_out]
        assert sum(verdicts) >= least * len(verdicts) > 200


PIECES = [
    "password",
    "token",
    "key",
    "密码",
    "=",
    ": ",
    " is ",
    " ",
    "\n",
    '"',
    "Kq7vX2mW9zT4",
    "word",
    "<private>",
]


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_cleaned_text_is_clean(text):
    assert clean(clean(text)) == clean(text)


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
        "Use List<Private> and map it to the DTO.",
        "Tags like <private> are removed. Staging is on port 6543.",
        "What does <private> do? Staging is on port 6543.",
        "Open with `<private>` and close with `</private>`.",
        "<Private><Dashboard /></Private>",
        "```\nuser <private> signed in\n```\nWhy is the name hidden?",
        "def login(user, password=None): pass",
        "connect(user=name, password=new_password)",
        "Password: minimum 12 characters",
        "first_pass=enabled",
        "The design token is color.primary.500",
        "The password is SHA-256 hashed",
        "The password is AES-256 encrypted",
        "PASSWORD=\nREGION=eu1west",
        "No cache found for key: setup-uv-linux-9fceb02d0ae598e95dc970b74767f19372d61af8",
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
        ("The key is in <private> the blue drawer", "The key is in "),
        ("My salary <private> is 90k", "My salary "),
        ("Tags like <private> are removed: <private>x</private>.", "Tags like <private> are removed: ."),
        ("```\nkey = <private>x</private>\n```", "```\nkey = \n```"),
    ],
)
def test_private_spans_go(text, kept):
    assert clean(text) == kept


def test_a_private_span_may_run_across_text_blocks():
    blocks = [{"type": "text", "text": "a <private>x"}, {"type": "text", "text": "y</private> b"}]
    assert [block["text"] for block in clean_blocks(blocks)] == ["a ", " b"]


def test_a_tag_that_a_later_block_closes_is_no_mention():
    blocks = [
        {"type": "text", "text": "Keep in <private> for now"},
        {"type": "text", "text": "y</private> b"},
    ]
    assert [block["text"] for block in clean_blocks(blocks)] == ["Keep in ", " b"]


def test_a_name_may_be_random_after_a_word_such_as_key():
    name = "chat/key:" + "9fceb02d0ae598e95dc970b74767f193"
    assert clean_name(name) == name != clean(name)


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


@pytest.mark.parametrize(
    "line",
    [
        "gpg --edit-key 0x9C41A7F2",
        "cp login_password.mp3 backup.mp3",
        "git rebase topic/password-rules-3 upstream/next-2",
        "tests/test_password.py::test_lockout_after_5 FAILED",
        "uwsgi_pass unix:/run/shop2.sock;",
        '"oldPassword": "请输入旧密码"',
        'const CHANGE_PASSWORD = "account/changePassword";',
        "Final pass: 2026Q1",
    ],
)
def test_ids_files_branches_and_captions_beside_a_label_stay(line):
    assert clean(line) == line


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ('"password": "{}"', "我的密码2024"),
        ("password = '{}'", "春眠不觉晓"),
        ("PROXY_PASS={}", "otter2024"),
        ("Bobby pass: {}", "otter2024"),
        ("Log in first\npass: {}", "otter2024"),
        ("Password: {}", "victoria"),
        ("The password is {}", "otter/maple7"),
        ("Parola pentru server este {}", "otter2024"),
        ("PRIVATE_KEY={}", "0x" + "9c41a7f2" * 8),
    ],
)
def test_a_secret_that_resembles_those_still_goes(sentence, secret):
    assert clean(sentence.format(secret)) == sentence.format("[redacted]")
