import re
import shlex
from pathlib import Path

import pytest

import ernbench
from ernbench.tables.reading import Question

ODD = 'Time,"it\'s $HOT",a,b,c\n0,37.5,1,2,1\n1,37.6,5,3,4\n2,37.5,2,6,2.5\n3,37.7,1,0,1.5\n'


def test_answers_are_spelt_for_the_shell_and_for_python(cli):
    Path("plate.csv").write_text(ODD)
    status, printed = cli("align", "plate.csv")
    flags = re.findall(r"^  (--.*)  for ", printed, re.MULTILINE)
    assert status == 2 and len(flags) == 2
    for own, count in zip(flags, (4, 3), strict=True):
        assert f"Read {count} curves" in cli("align", "plate.csv", *shlex.split(own))[1]
    with pytest.raises(Question) as asked:
        ernbench.read("plate.csv")
    keywords = re.findall(r"^  (\w+=.*)  for ", str(asked.value), re.MULTILINE)
    assert [len(eval(f"ernbench.read('plate.csv', {own})")) for own in keywords] == [4, 3]


def test_other_messages_name_options_for_the_caller_too(cli):
    Path("twice.csv").write_text("time,y\n0,1\n1,3\n0,2\n1,5\n")
    assert "apart with --id." in cli("align", "twice.csv")[1]
    with pytest.raises(ValueError, match="apart with `id`"):
        ernbench.read("twice.csv")


def test_an_answer_that_would_fail_is_not_offered(tmp_path):
    (tmp_path / "wide.txt").write_text(ODD.replace("37.", "2."), "utf-16")
    with pytest.raises(Question) as asked:
        ernbench.read(tmp_path / "wide.txt")
    assert list(asked.value.answers.values()) == [{"encoding": "utf-16"}]
