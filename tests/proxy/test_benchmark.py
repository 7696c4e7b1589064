from benchmarks import proxy


def test_the_added_time_is_reported_for_each_policy(capsys):
    proxy.main(["--rounds", "2", "--server", "instant, 1 KB"])
    assert capsys.readouterr().out.count("times the direct call") == 3
