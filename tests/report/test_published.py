from tests.report.stored import record, report


def test_published_accuracies_are_marked_and_checked(tmp_path):
    (tmp_path / "theirs.csv").write_text("name;their acc;lambda\na;0,667;0,5\nB;0,65;1\nWins;2;\n")
    stored = [record(d, "dpa", 0.5, accuracy=0.5, test_curves=30) for d in "AB"]
    text = report(tmp_path, stored, tmp_path / "theirs.csv")
    assert "their acc (published)" in text and "lambda" not in text
    assert "| A | 0.500 | 0.667 |" in text and "| B | 0.500 | 0.650† |" in text
    (tmp_path / "theirs.csv").write_text("same_split,their acc,name\nyes,0.667,A\nno,0.7,B\n")
    text = report(tmp_path, stored, tmp_path / "theirs.csv")
    assert "| A | 0.500 | 0.667 |" in text and "| B | 0.500 | 0.700‡ |" in text


def test_shipped_accuracies_stand_beside_the_archives_splits_alone(tmp_path):
    sizes = {"GunPoint": 150, "CBF": 900, "Coffee": 5}
    text = report(
        tmp_path, [record(d, "dpa", 0.5, accuracy=0.5, test_curves=n) for d, n in sizes.items()]
    )
    assert "| GunPoint | 0.500 | 0.847 | 0.880 |" in text and "BGU-CS-VIL" in text
    assert "all share | 0.500 | 0.914 | 0.897 |" in text and "| Coffee | 0.500 | 1" not in text
