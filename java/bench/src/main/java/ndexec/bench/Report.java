package ndexec.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import ndexec.nd4j.NdexecExecutioner;

/** Times each row on both sides in turn, and prints the comparison. Takes [--quick] [regex of row names]. */
public final class Report {
    private final Map<String, Double> ratios = new LinkedHashMap<>();
    private final List<String> remarks = new ArrayList<>();

    private Report() {}

    public static void main(String[] args) throws IOException {
        boolean quick = List.of(args).contains("--quick");
        Pattern filter =
                Pattern.compile(Arrays.stream(args).filter(arg -> !arg.equals("--quick")).findFirst().orElse(""));
        List<String> rows = Rows.ALL.keySet().stream().filter(filter.asPredicate()).toList();
        if (rows.isEmpty()) {
            throw new IllegalArgumentException("no row matches " + filter + "; there are " + Rows.ALL.keySet());
        }
        Report report = new Report();
        System.out.printf("%-36s %14s %14s %8s%n", "row", "stock us", "ndexec us", "ratio");
        try (SideProcess stock = new SideProcess(quick);
                SideProcess ours = new SideProcess(quick, "-Dopexec=" + NdexecExecutioner.class.getName())) {
            rows.forEach(row -> report.add(row, stock.time(row), ours.time(row)));
        }
        System.out.println();
        report.summarise("The bridge, 64 elements (goal: 5x)", "bridge/.*");
        report.summarise("Everyday calls, 1 MB and 100 MB (goal: mean 2x)", "everyday/.*MB");
        report.summarise("Everyday calls, any size (goal: worst 0.95x)", "everyday/.*");
        report.remarks.forEach(System.out::println);
    }

    private void add(String row, SideProcess.Timing stock, SideProcess.Timing ours) {
        double ratio = stock.micros() / ours.micros();
        ratios.put(row, ratio);
        System.out.printf(Locale.ROOT, "%-36s %14.3f %14.3f %7.2fx%n", row, stock.micros(), ours.micros(), ratio);
        if (!ours.remark().isEmpty()) {
            remarks.add(String.format(Locale.ROOT, "%s: %.2fx, %s", row, ratio, ours.remark()));
        }
    }

    private void summarise(String title, String pattern) {
        List<String> rows = ratios.keySet().stream().filter(row -> row.matches(pattern)).toList();
        if (rows.isEmpty()) {
            return;
        }
        double mean = Math.exp(rows.stream().mapToDouble(row -> Math.log(ratios.get(row))).sum() / rows.size());
        String worst = Collections.min(rows, Comparator.comparing(ratios::get));
        System.out.printf(Locale.ROOT, "%s: geometric mean %.2fx over %d rows, worst %.2fx (%s)%n", title, mean,
                rows.size(), ratios.get(worst), worst);
    }
}
