package ndexec.nd4j;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;

/** Runs calls on stock ND4J and on ndexec, in every dtype and layout, and holds them to differences.txt. */
final class Differential {
    private static final NdexecExecutioner EXECUTIONER = NdexecExecutioner.get();
    private static final Verifier VERIFIER = new Verifier(new Statistics());
    private static final WorkspaceConfiguration WORKSPACE =
            WorkspaceConfiguration.builder().initialSize(1 << 20).build();

    private Differential() {}

    /** Makes an op from operands, and returns the call that runs it. */
    interface Case {
        Supplier<INDArray[]> prepare(Operands operands);
    }

    static DynamicTest test(String name, List<Case> cases) {
        return dynamicTest(name, () -> {
            Set<String> listed = listed(name);
            Set<String> unseen = listed.stream().filter(word -> !word.startsWith("!")).collect(Collectors.toSet());
            Map<DataType, String> unlisted = new TreeMap<>();
            int taken = 0;
            for (DataType type : Operands.TYPES) {
                for (Operands.Layout layout : Operands.Layout.values()) {
                    Set<String> words = Set.of(type.name(), kind(type), layout.name());
                    if (words.stream().anyMatch(word -> listed.contains("!" + word))) {
                        continue;
                    }
                    for (Case each : cases) {
                        String place = "case " + cases.indexOf(each) + ", " + layout + ": ";
                        taken += compare(each, type, layout, difference -> {
                            unseen.removeAll(words);
                            if (Collections.disjoint(listed, words)) {
                                unlisted.putIfAbsent(type, place + difference);
                            }
                        });
                    }
                }
            }
            assertTrue(taken > 0, name + " never ran on ndexec");
            assertTrue(unlisted.isEmpty(), name + " " + unlisted);
            assertTrue(unseen.isEmpty(), name + " is listed, but does not differ, for " + unseen);
        });
    }

    private static String kind(DataType type) {
        return type.isFPType() ? "floats" : !type.isIntType() ? "bools" : type.isSigned() ? "signed" : "unsigned";
    }

    /** Opens a workspace if the layout calls for one, and otherwise gives null. */
    static MemoryWorkspace enter(Operands.Layout layout) {
        return layout == Operands.Layout.WORKSPACE
                ? Nd4j.getWorkspaceManager().getAndActivateWorkspace(WORKSPACE, "tests")
                : null;
    }

    /** Returns 1 if ndexec took the op. */
    private static int compare(Case each, DataType type, Operands.Layout layout, Consumer<String> differs) {
        MemoryWorkspace workspace = enter(layout);
        try (workspace) {
            Outcome ours = new Outcome(each, new Operands(type, layout), NdexecExecutioner.Mode.ON);
            Outcome stock = new Outcome(each, new Operands(type, layout), NdexecExecutioner.Mode.OFF);
            if (ours.failure != null || stock.failure != null) {
                if (!Objects.equals(ours.failure, stock.failure)) {
                    differs.accept("throws " + ours.failure + ", but stock ND4J throws " + stock.failure);
                }
            } else {
                VERIFIER.difference(ours.arrays, stock.arrays).ifPresent(differs);
            }
            return ours.taken ? 1 : 0;
        } finally {
            EXECUTIONER.setMode(NdexecExecutioner.Mode.ON);
        }
    }

    private static final class Outcome {
        /** The results, and then all memory of the operands. */
        INDArray[] arrays;
        Class<?> failure;
        boolean taken;

        Outcome(Case each, Operands operands, NdexecExecutioner.Mode mode) {
            try {
                EXECUTIONER.setMode(NdexecExecutioner.Mode.OFF);
                Supplier<INDArray[]> call = each.prepare(operands);
                EXECUTIONER.setMode(mode);
                EXECUTIONER.statistics().reset();
                arrays = Stream.concat(Arrays.stream(call.get()), operands.roots.stream()).toArray(INDArray[] ::new);
                taken = EXECUTIONER.statistics().shareTaken() == 1;
            } catch (RuntimeException thrown) {
                failure = thrown.getClass();
            }
            // libnd4j keeps an error until it is cleared, and would blame the next op for it.
            EXECUTIONER.setMode(NdexecExecutioner.Mode.OFF);
            NativeOpsHolder.getInstance().getDeviceNativeOps().lastErrorMessage();
        }
    }

    private static Set<String> listed(String name) throws IOException {
        try (InputStream table = Differential.class.getResourceAsStream("/differences.txt")) {
            return new String(table.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#") && line.contains(":"))
                    .map(line -> line.split(": "))
                    .filter(line -> List.of(line[0].split(" ")).contains(name))
                    .flatMap(line -> Arrays.stream(line[1].split(" ")))
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }
}
