package ndexec.bench;

import java.util.Locale;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import ndexec.nd4j.NdexecExecutioner;
import ndexec.nd4j.Statistics;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** One side of the comparison: a JVM that times rows with JMH, and prints "result", nanoseconds and a remark. */
@State(Scope.Thread)
public class Side {
    @Param("") public String row;

    private Supplier<?> call;

    @Setup
    public void prepare() {
        call = Rows.ALL.get(row).get();
    }

    @Benchmark
    @BenchmarkMode(Mode.AverageTime)
    public Object time() {
        return call.get();
    }

    /**
     * Takes whether to be quick, and reads row names. A quick run stays in this JVM; otherwise each row gets its own.
     */
    public static void main(String[] args) throws RunnerException {
        for (Scanner rows = new Scanner(System.in); rows.hasNextLine();) {
            String row = rows.nextLine();
            double nanos = measure(row, Boolean.parseBoolean(args[0]));
            String remark = row.startsWith("train/") && Rows.OURS ? opsOf(row) : "";
            // ND4J frees the row's arrays now, and not while the other side is timed.
            System.gc();
            System.out.println("result\t" + nanos + "\t" + remark);
        }
    }

    private static double measure(String row, boolean quick) throws RunnerException {
        boolean huge = row.endsWith("100MB");
        TimeValue time = TimeValue.milliseconds((quick ? 40 : 500) * (row.startsWith("train/") ? 8 : 1));
        ChainedOptionsBuilder options = new OptionsBuilder().include(Side.class.getName()).param("row", row);
        options.timeUnit(TimeUnit.NANOSECONDS).forks(quick ? 0 : 1);
        options.warmupIterations(huge ? 1 : 5).warmupTime(time);
        options.measurementIterations(huge && quick ? 3 : 5).measurementTime(time);
        options.shouldFailOnError(true).verbosity(VerboseMode.SILENT);
        return new Runner(options.build()).runSingle().getPrimaryResult().getStatistics().getPercentile(50);
    }

    private static String opsOf(String row) {
        Supplier<?> step = Rows.ALL.get(row).get();
        step.get();
        Statistics statistics = NdexecExecutioner.get().statistics();
        statistics.reset();
        step.get();
        return String.format(
                Locale.ROOT, "%.1f%% of ops taken; declined: %s", 100 * statistics.shareTaken(), statistics.declined());
    }
}
