"""Times the coastal mission, which reads its seabed, currents and water from a file."""

from measurement import make_run_benchmark, report_benchmark

if __name__ == "__main__":
    in_process = make_run_benchmark(
        "coastal", "sim_time_s", "--in-process", "--set=record.enabled=false"
    )
    report_benchmark("coastal in one process, recording off: times real time", in_process, 9)
    report_benchmark(
        "coastal across processes: times real time", make_run_benchmark("coastal", "sim_time_s"), 5
    )
