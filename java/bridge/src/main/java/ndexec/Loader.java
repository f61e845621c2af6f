package ndexec;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the native library: the file that {@code ndexec.library} names, or else the one in the jar. */
@SuppressWarnings("restricted")
final class Loader {
    private Loader() {}

    static void load() {
        String chosen = System.getProperty("ndexec.library");
        if (chosen != null) {
            System.load(Path.of(chosen).toAbsolutePath().toString());
            return;
        }
        String name = System.mapLibraryName("ndexec_jni");
        String resource = "native/" + System.getProperty("os.name") + "-" + System.getProperty("os.arch") + "/" + name;
        try (InputStream library = Loader.class.getResourceAsStream(resource)) {
            if (library == null) {
                throw new UnsatisfiedLinkError(
                        "the jar has no ndexec/" + resource + "; name a build of it with -Dndexec.library");
            }
            loadCopy(library, name);
        } catch (IOException cause) {
            throw new UnsatisfiedLinkError(
                    "cannot unpack " + name + " (" + cause + "); name another folder with -Dndexec.tmpdir");
        }
    }

    /** The copy has a name of its own, so that processes and class loaders do not meet. */
    private static void loadCopy(InputStream library, String name) throws IOException {
        Path folder = Path.of(System.getProperty("ndexec.tmpdir", System.getProperty("java.io.tmpdir")));
        Path copy = Files.createTempFile(folder, "ndexec", name).toAbsolutePath();
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                library.transferTo(out);
            }
            System.load(copy.toString());
        } finally {
            Files.delete(copy);
        }
    }
}
