"""Rules from and to TOML."""

import pytest

from graphrec.errors import InputError, OptionError
from graphrec.rules import Boost, Never, Rules
from graphrec.rules_file import as_toml, read_rules, settings_of
from graphrec.toml_file import MAX_BYTES

TEXT = """\
same = ["workspace"]
max_share = 0.2

[[never]]
user = { minor = "false" }
account = { minor = "true" }

[[boost]]
account = { joined_within_days = 30 }
factor = 2
"""


def test_a_file_is_read_with_or_without_a_byte_order_mark_and_written_as_it_was(tmp_path):
    never = Never((("minor", ("false",)),), (("minor", ("true",)),))
    for encoding in ("utf-8", "utf-8-sig"):
        (file := tmp_path / "rules.toml").write_text(TEXT, encoding)
        assert read_rules(file) == Rules(("workspace",), (never,), (Boost(2, (), 30),), 0.2)
    assert as_toml(settings_of(read_rules(str(file)))) == TEXT


def test_any_name_and_value_can_be_read_back(tmp_path):
    odd = ['a"b\\c', "é😀", "x\x1b\x7f\x9b\u202ey", "a.b c", "NO"]
    rules = read_rules({"same": odd, "never": [{"account": dict.fromkeys(odd, odd)}], "max_share": 1e-7})
    (file := tmp_path / "rules.toml").write_text(text := as_toml(settings_of(rules)), "utf-8")
    assert read_rules(file) == rules
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no rule"),
        (b"# soon\nsame = []", "holds no rule"),
        (b'same = ["a"]\nmax_share = ', "not valid TOML.*end of document"),
        (b"\nsame = workspace", "not valid TOML.*line 2"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        ('same = ["a"]'.encode("utf-16"), "not in UTF-8"),
        (b"#" * (MAX_BYTES + 1), "over the limit"),
        (b'[[nevr]]\nuser = {a = "b"}', "Did you mean `never`"),
        (b'[[never]]\nuser = {a = "b"}\nacount = {a = "c"}', r"\[\[never]] number 1. Did you mean `account`"),
        (b'[[never]]\nuser = {a = "b"}\nsame = ["a"]', "Move it above"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, content, cause):
    (file := tmp_path / "rules.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"rules.toml.*{cause}"):
        read_rules(file)


def test_what_is_no_file_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "missing.toml"):
        with pytest.raises(InputError, match="Cannot read"):
            read_rules(path)
    with pytest.raises(OptionError, match="not as this list"):
        read_rules(["workspace"])
