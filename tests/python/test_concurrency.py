import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cemkit

HANGING = [0, 0, 3, 0]


def costs(mpc, calls=30):
    return [mpc.plan(HANGING).cost for _ in range(calls)]


def test_threads_with_a_planner_each_do_not_disturb_each_other():
    model = cemkit.load_model("cartpole")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(costs, [cemkit.Mpc(model), cemkit.Mpc(model)])
    assert first == second == costs(cemkit.Mpc(model))


def test_threads_that_share_a_planner_take_turns():
    shared = cemkit.Mpc("cartpole")
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(costs, [shared, shared])
    assert sorted(first + second) == sorted(costs(cemkit.Mpc("cartpole"), 60))


def test_tables_and_options_may_change_while_another_thread_plans():
    mpc = cemkit.Mpc("learned", horizon=5)
    with ThreadPoolExecutor(1) as pool:
        planning = pool.submit(costs, mpc, 100)
        while not planning.done():
            for width in 4, 64:
                hidden = cemkit.Layer(np.zeros((width, 6)), np.zeros(width))
                mpc.model.network = cemkit.Mlp(
                    [hidden, cemkit.Layer(np.zeros((4, width)), [0] * 4)]
                )
                mpc.set_options(samples=width * 4)
    assert np.isfinite(planning.result()).all()


def test_another_thread_may_interrupt_training():
    trainer = cemkit.Trainer("navigate", iterations=10**9, validation_episodes=16)
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(trainer.run)
        while trainer.checkpoint().iteration == 0:
            pass
        trainer.interrupt()
    assert training.result().stopped == "interrupted"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_of_multiprocessing_plan(python, method):
    printed = python(f"""
        import multiprocessing, os
        import cemkit

        inherited, unused = (cemkit.Mpc("cartpole", threads=3) for _ in range(2))
        inherited.plan({HANGING})

        def child(model):
            global inherited, unused
            fresh = cemkit.Mpc(model, threads=3)
            fresh.plan({HANGING})
            costs = inherited.plan({HANGING}).cost, fresh.plan({HANGING}).cost
            threads = len(os.listdir("/proc/self/task"))
            del inherited, unused
            return costs, threads, fresh.plan({HANGING}).status

        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                costs, threads, status = pool.apply(child, [inherited.model])
            print(costs == (inherited.plan({HANGING}).cost,) * 2, threads >= 5, status)
    """)
    assert printed == "True True iteration_limit\n"


@pytest.mark.parametrize("duplicate", [copy.copy, pickle.dumps])
def test_a_planner_says_that_it_cannot_be_copied(duplicate):
    with pytest.raises(TypeError, match="make a new one"):
        duplicate(cemkit.Mpc("cartpole"))


def test_a_planner_that_was_busy_at_a_fork_says_so(python):
    printed = python("""
        import os, threading
        import cemkit

        inside, forked = threading.Event(), threading.Event()

        def price(controls):
            inside.set()
            forked.wait()
            return controls[:, 0, 0]

        mpc = cemkit.Mpc(price, bounds=(0, 1))
        threading.Thread(target=mpc.plan).start()
        inside.wait()
        if os.fork() == 0:
            try:
                mpc.plan()
            except cemkit.Error as error:
                print(error, flush=True)
            os._exit(0)
        forked.set()
        os.wait()
    """)
    assert "when the process forked" in printed


def test_ctrl_c_ends_each_long_job(python):
    """A thread sends it, which it can only if the job has released the GIL."""
    printed = python("""
        import os, signal, threading
        import cemkit

        trainer = cemkit.Trainer("navigate", iterations=10**9, validation_episodes=16)
        trainer.step()
        policy = trainer.result().policy
        endless = cemkit.load_model("cartpole", steps=10**6)
        long = cemkit.load_model("navigate", steps=10**4)
        mpc = cemkit.Mpc(endless, iterations=10**9)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for job in (
            trainer.run,
            lambda: trainer.run(page=True),
            lambda: cemkit.evaluate("navigate", policy, episodes=10**9),
            lambda: cemkit.evaluate(long, policy, episodes=10**9),
            lambda: mpc.plan([0, 0, 3, 0]),
            lambda: cemkit.Mpc(endless, iterations=10**9, batch=2).plan_batch([[0] * 4] * 2),
            lambda: cemkit.run_closed_loop(endless, samples=20000, page=True),
            lambda: cemkit.run_closed_loop(endless, samples=20000),
            lambda: cemkit.run_closed_loop("pendulum", episodes=10**9, batch=2),
            lambda: cemkit.run_closed_loop("pendulum", episodes=10**9, page=True),
            lambda: cemkit.run_open_loop("pendulum", [0] * 1000, episodes=10**9),
        ):
            try:
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
                job()
            except KeyboardInterrupt:
                print("ended", end=" ")
        mpc.set_options(iterations=1)
        print(trainer.result().iterations > 1, mpc.plan([0, 0, 3, 0]).status)
    """)
    assert printed == "ended " * 11 + "True iteration_limit\n"


def test_the_interpreter_exits_cleanly_while_daemon_threads_plan(python):
    printed = python("""
        import threading, time
        import cemkit

        def forever(call):
            while True:
                call()

        mpc = cemkit.Mpc("pendulum", samples=16)
        outside = cemkit.Mpc(lambda controls: controls[:, 0, 0], bounds=(0, 1))
        loop = lambda: cemkit.run_closed_loop("pendulum", episodes=10**9)
        for call in (lambda: mpc.plan([0, 0]), outside.plan, loop):
            threading.Thread(target=forever, args=[call], daemon=True).start()
        time.sleep(0.3)
        print("done")
    """)
    assert printed == "done\n"
