import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Runs javac once for each line of a file of tab-separated arguments, in one JVM, and prints each status. */
public class CompileEach {
    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            OutputStream nowhere = OutputStream.nullOutputStream();
            System.out.println(ToolProvider.getSystemJavaCompiler().run(null, nowhere, nowhere, line.split("\t")));
        }
    }
}
