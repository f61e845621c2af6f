import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the bridge's enums from ndexec.h, whose op constants come from the op table. Takes it and a folder. */
public final class GenerateEnums {
    private static final Pattern FAMILY = Pattern.compile("op numbers of NDX_FAMILY_(\\w+)\\. \\*/\n((?:#.*\n)+)");

    private GenerateEnums() {}

    public static void main(String[] args) throws IOException {
        String header = Files.readString(Path.of(args[0]));
        Path folder = Path.of(args[1], "ndexec");
        for (MatchResult family : FAMILY.matcher(header).results().toList()) {
            writeFamily(folder.resolve("ops"), family.group(1), family.group(2));
        }
        writeNumbered(folder, header, "public ", "Status", "STATUS");
        writeNumbered(folder, header, "public ", "Reducer", "REDUCER");
        writeNumbered(folder, header, "public ", "PadMode", "PAD");
        writeNumbered(folder, header, "", "RaggedOp", "RAGGED");
    }

    private static void writeFamily(Path folder, String family, String defines) throws IOException {
        String lower = family.toLowerCase(Locale.ROOT);
        String name = Arrays.stream(lower.split("_"))
                              .map(word -> Character.toUpperCase(word.charAt(0)) + word.substring(1))
                              .collect(Collectors.joining());
        write(folder, name, "package ndexec.ops;", "", "/** The ops of the family " + lower + ". */",
                "public enum " + name + " implements ndexec." + kind(family) + " {",
                constants(defines, family, op -> op.replace("SUMMARY_STATS_", "")), "",
                "    private final ndexec.Kernel kernel;", "", "    " + name + "(int number) {",
                "        kernel = ndexec.Kernel.find(ndexec.Family." + family + ", number).orElseThrow();", "    }", "",
                "    @Override", "    public ndexec.Kernel kernel() {", "        return kernel;", "    }", "}");
    }

    private static String kind(String family) {
        if (family.startsWith("TRANSFORM")) {
            return "Unary";
        }
        if (family.matches("(SCALAR|PAIRWISE|BROADCAST).*")) {
            return "Binary";
        }
        return family.equals("REDUCE3") ? "PairReduction" : "Reduction";
    }

    private static void writeNumbered(Path folder, String header, String access, String name, String prefix)
            throws IOException {
        write(folder, name, "package ndexec;", "", "/** The NDX_" + prefix + "_* constants of ndexec.h. */",
                access + "enum " + name + " {", constants(header, prefix, UnaryOperator.identity()), "",
                "    final int number;", "", "    " + name + "(int number) {", "        this.number = number;", "    }",
                "}");
    }

    private static String constants(String defines, String prefix, UnaryOperator<String> rename) {
        return Pattern.compile("#define NDX_" + prefix + "_(\\w+) (\\d+)")
                .matcher(defines)
                .results()
                .map(define -> "    " + rename.apply(define.group(1)) + "(" + define.group(2) + ")")
                .collect(Collectors.joining(",\n", "", ";"));
    }

    /** Leaves an unchanged file alone, so that nothing is compiled again. */
    private static void write(Path folder, String name, String... lines) throws IOException {
        Path file = Files.createDirectories(folder).resolve(name + ".java");
        String text = "// Generated from ndexec.h; do not edit.\n" + String.join("\n", lines) + "\n";
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            Files.writeString(file, text);
        }
    }
}
