package ndexec.bench;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** The JVM of one {@link Side}. It lives for the whole run, so that the sides can take turns row by row. */
final class SideProcess implements AutoCloseable {
    record Timing(double micros, String remark) {
        Timing(String[] fields) {
            this(Double.parseDouble(fields[1]) / 1000, fields[2]);
        }
    }

    private final PrintStream requests;
    private final Scanner output;

    SideProcess(boolean quick, String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Side.class.getName(), "" + quick));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        requests = new PrintStream(process.getOutputStream(), true);
        output = new Scanner(process.getInputStream());
    }

    Timing time(String row) {
        requests.println(row);
        StringBuilder log = new StringBuilder();
        while (output.hasNextLine()) {
            String line = output.nextLine();
            if (line.startsWith("result\t")) {
                return new Timing(line.split("\t", -1));
            }
            log.append('\n').append(line);
        }
        throw new IllegalStateException(row + " failed:" + log);
    }

    @Override
    public void close() {
        requests.close();
    }
}
