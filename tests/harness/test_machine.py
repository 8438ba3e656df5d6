import psutil


def test_a_groups_memory_limit_holds_for_those_inside_it(tmp_path):
    from ernbench.harness.machine import memory

    assert memory(tmp_path) == psutil.virtual_memory().total
    files = {"proc/self/cgroup": "0::/job/step\n", "sys/fs/cgroup/job/memory.max": "5000\n"}
    for name, text in (files | {"sys/fs/cgroup/job/step/memory.max": "max\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory(tmp_path) == 5000
