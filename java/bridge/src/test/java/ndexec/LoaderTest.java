package ndexec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import ndexec.ops.Scalar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each case starts a JVM of its own, as a library loads only once. */
class LoaderTest {
    @TempDir Path folder;

    /** What that JVM runs. */
    static final class Program {
        public static void main(String[] args) {
            try (Graph graph = new Graph()) {
                NdArray z = NdArray.of(20);
                graph.link(
                        graph.add(Chain.of(z).map(Scalar.ADD, 1), z), graph.add(() -> Scalar.MULTIPLY.apply(z, 2, z)));
                for (int i = 0; i < 100; i++) {
                    graph.add(graph::toDot);
                }
                graph.scheduleAll().commit();
                Ndexec.setThreads(-1);
            } catch (NdexecException expected) {
                System.out.print(expected.status());
            }
        }
    }

    private static String outputWith(String property) throws IOException {
        Process jvm = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xcheck:jni", "--enable-native-access=ALL-UNNAMED", property, "-cp",
                System.getProperty("java.class.path"), Program.class.getName())
                              .redirectErrorStream(true)
                              .start();
        return new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    /** -Xcheck:jni only prints most of its findings, so they are looked for here. */
    private static void assertRanCleanly(String output) {
        assertTrue(output.endsWith("BAD_PARAMS") && !output.contains("JNI"), output);
    }

    @Test
    void theJarsLibraryLeavesNoFileBehind() throws IOException {
        assertRanCleanly(outputWith("-Dndexec.tmpdir=" + folder));
        assertArrayEquals(new String[0], folder.toFile().list());
        assertTrue(outputWith("-Dndexec.tmpdir=" + folder.resolve("missing")).contains("-Dndexec.tmpdir"));
    }

    @Test
    void aPropertyNamesAnotherLibraryWithNoFallback() throws IOException {
        String name = System.mapLibraryName("ndexec_jni");
        Path library = folder.resolve(name);
        String output = outputWith("-Dndexec.library=" + library);
        assertTrue(output.contains("UnsatisfiedLinkError") && output.contains(library.toString()), output);
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream packed = Loader.class.getResourceAsStream("native/" + platform + "/" + name)) {
            Files.copy(packed, library);
        }
        assertRanCleanly(outputWith("-Dndexec.library=" + library));
    }
}
