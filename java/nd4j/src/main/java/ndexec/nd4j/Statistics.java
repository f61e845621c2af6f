package ndexec.nd4j;

import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** How often each op, by its ND4J name, was taken by ndexec or declined. Random ops and BLAS calls are not counted. */
public final class Statistics {
    static final class Counts {
        final LongAdder taken = new LongAdder();
        final LongAdder declined = new LongAdder();
        final LongAdder mismatched = new LongAdder();
    }

    private final Map<String, Counts> byName = new ConcurrentHashMap<>();

    Statistics() {}

    Counts of(String op) {
        String name = String.valueOf(op);
        Counts counts = byName.get(name);
        return counts != null ? counts : byName.computeIfAbsent(name, unused -> new Counts());
    }

    /** The ops that ran on ndexec. */
    public SortedMap<String, Long> taken() {
        return snapshot(counts -> counts.taken);
    }

    /** The ops that were left to stock ND4J. */
    public SortedMap<String, Long> declined() {
        return snapshot(counts -> counts.declined);
    }

    /** The ops whose result differed from stock ND4J's, in the mode that verifies. */
    public SortedMap<String, Long> mismatched() {
        return snapshot(counts -> counts.mismatched);
    }

    /** The share of all counted ops that ran on ndexec, or NaN if there were none. */
    public double shareTaken() {
        double taken = total(taken());
        return taken / (taken + total(declined()));
    }

    /** Sets every count to zero. */
    public void reset() {
        byName.clear();
    }

    private static long total(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private SortedMap<String, Long> snapshot(Function<Counts, LongAdder> counter) {
        SortedMap<String, Long> snapshot = new TreeMap<>();
        byName.forEach((name, counts) -> snapshot.put(name, counter.apply(counts).sum()));
        snapshot.values().removeIf(count -> count == 0);
        return snapshot;
    }

    void print() {
        System.err.println(this);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT,
                "ndexec took %.1f%% of the ops%n  taken: %s%n  declined: %s%n  mismatched: %s", 100 * shareTaken(),
                taken(), declined(), mismatched());
    }
}
