import time

from netage.parallel import run_tasks, workers


def test_outcomes_come_in_order():
    with workers(3):
        assert list(run_tasks(pow, ((base, 2) for base in range(200)))) == [base**2 for base in range(200)]


def test_tasks_wait_for_a_slow_caller_and_end_quietly_without_one():
    started = []
    with workers(2):
        outcomes = run_tasks(started.append, ((number,) for number in range(500)))
        next(outcomes)
        time.sleep(0.3)
        outcomes.close()
    assert len(started) < 50
