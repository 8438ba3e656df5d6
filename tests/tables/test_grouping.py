from tests.sheets import read


def test_a_name_is_not_taken_for_a_summary(tmp_path):
    text = "name,1,2,3\nAnn,1,5,2\nBob,2,4,3\nMax,{}\n"
    assert read(tmp_path, text.format("1,1,4")).ids == ["Ann", "Bob", "Max"]
    assert read(tmp_path, text.format("2,5,3")).ids == ["Ann", "Bob"]
    assert read(tmp_path, "time,mean\n0,1\n1,3\n").ids == ["mean"]
