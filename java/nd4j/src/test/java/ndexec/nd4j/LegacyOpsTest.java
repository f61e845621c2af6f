package ndexec.nd4j;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseBroadcastBoolOp;
import org.nd4j.linalg.api.ops.BaseScalarBoolOp;
import org.nd4j.linalg.api.ops.BaseTransformBoolOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.api.ops.impl.reduce3.BaseReduce3Op;
import org.nd4j.linalg.api.ops.impl.reduce3.EqualsWithEps;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Finds every legacy op class in ND4J's jar, and compares it. */
class LegacyOpsTest {
    private static final String PACKAGE = "org.nd4j.linalg.api.ops.impl.";
    /** Classes that stock ND4J cannot run as what they are: they pass the wrong number, family or parameters. */
    private static final Set<String> UNFIT = Set.of("MaxOut", "BroadcastGradientArgs", "RelativeError",
            "BinaryRelativeError", "BinaryMinimalRelativeError", "Stabilize", "Eps", "Not");
    private static final List<int[]> AXES = List.of(new int[0], new int[] {0}, new int[] {-1}, new int[] {0, 2});

    @TestFactory
    Stream<DynamicTest> everyOp() throws Exception {
        Path jar = Path.of(Op.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        List<DynamicTest> tests = new ArrayList<>();
        try (JarFile classes = new JarFile(jar.toFile())) {
            for (JarEntry entry : Collections.list(classes.entries())) {
                String name = entry.getName().replace('/', '.');
                if (name.startsWith(PACKAGE) && name.endsWith(".class")) {
                    Class<?> type = Class.forName(name.replace(".class", ""), false, getClass().getClassLoader());
                    boolean legacy = Stream.of(TransformOp.class, ScalarOp.class, BroadcastOp.class, ReduceOp.class,
                                                   IndexAccumulation.class)
                                             .anyMatch(kind -> kind.isAssignableFrom(type));
                    if (legacy && !Modifier.isAbstract(type.getModifiers()) && !UNFIT.contains(type.getSimpleName())) {
                        tests.add(Differential.test(shortName(type), cases(type)));
                    }
                }
            }
        }
        assertTrue(tests.size() > 140, tests.size() + " op classes");
        return tests.stream();
    }

    /** With the package where two classes share a name. */
    private static String shortName(Class<?> type) {
        return (type.getName().contains(".reduce.") ? "reduce." : "") + type.getSimpleName();
    }

    private static List<Differential.Case> cases(Class<?> type) {
        List<Function<Operands, Object[]>> arguments = new ArrayList<>();
        String name = type.getSimpleName();
        boolean compares = Stream.of(BaseScalarBoolOp.class, BaseBroadcastBoolOp.class, BaseTransformBoolOp.class)
                                   .anyMatch(kind -> kind.isAssignableFrom(type));
        Function<Operands, INDArray> z = o -> o.output(compares ? DataType.BOOL : o.type, 3, 4, 5);
        if (ScalarOp.class.isAssignableFrom(type)) {
            arguments.add(o -> list(o.next(), 2.0));
            arguments.add(o -> list(o.next(), z.apply(o), 1.5));
            arguments.add(o -> list(o.next(), null, z.apply(o), 1.5));
        } else if (BroadcastOp.class.isAssignableFrom(type)) {
            arguments.add(o -> list(o.next(), o.next(4), z.apply(o), new int[] {1}));
            arguments.add(o -> list(o.next(), o.next(3, 5), z.apply(o), new int[] {0, 2}));
        } else if (TransformOp.class.isAssignableFrom(type)) {
            if (name.matches("CompareAndSet|MatchConditionTransform|CompareAndReplace")) {
                for (Condition condition :
                        List.of(Conditions.lessThan(1), Conditions.equals(2), Conditions.absGreaterThan(1))) {
                    arguments.add(o
                            -> name.startsWith("Match") ? list(o.next(), z.apply(o), condition)
                                                        : list(o.next(), o.next(), z.apply(o), condition));
                    arguments.add(o -> list(o.next(), z.apply(o), 3.0, condition));
                }
            } else if (name.equals("SetRange")) {
                arguments.add(o -> list(o.next(), z.apply(o), -1.0, 1.0));
            } else if (name.equals("Axpy")) {
                arguments.add(o -> list(o.next(), o.next(), z.apply(o), 2.0));
            } else if (type.getName().contains(".pairwise.") || name.matches("A?Max|A?Min")) {
                arguments.add(o -> list(o.next(), o.next(), z.apply(o)));
            } else {
                arguments.add(o -> list(o.next()));
                arguments.add(o -> list(o.next(), z.apply(o)));
            }
        } else {
            AXES.forEach(axes -> addReductions(arguments, type, axes));
        }
        return arguments.stream()
                .filter(each -> constructor(type, each.apply(new Operands(DataType.FLOAT, Operands.Layout.C))) != null)
                .<Differential.Case>map(each -> operands -> {
                    Op op = construct(type, each.apply(operands));
                    return () -> new INDArray[] {Nd4j.exec(op)};
                })
                .toList();
    }

    private static void addReductions(List<Function<Operands, Object[]>> arguments, Class<?> type, int[] axes) {
        if (BaseReduce3Op.class.isAssignableFrom(type)) {
            arguments.add(o
                    -> type == EqualsWithEps.class ? list(o.next(), o.next(), 0.3, axes)
                                                   : list(o.next(), o.next(), axes));
            if (axes.length > 0 && type != EqualsWithEps.class) {
                arguments.add(o -> list(o.next(), o.next(), null, false, true, axes));
            }
        } else if (type == MatchCondition.class || IndexAccumulation.class.isAssignableFrom(type)) {
            arguments.add(o -> list(o.next(), Conditions.greaterThan(1), axes));
        } else {
            arguments.add(o -> list(o.next(), axes));
            arguments.add(o -> list(o.next(), !Variance.class.isAssignableFrom(type), axes));
        }
    }

    private static Object[] list(Object... values) {
        return values;
    }

    private static Constructor<?> constructor(Class<?> type, Object[] arguments) {
        return Arrays.stream(type.getConstructors())
                .filter(each
                        -> each.getParameterCount() == arguments.length
                                && IntStream.range(0, arguments.length)
                                        .allMatch(i -> accepts(each.getParameterTypes()[i], arguments[i])))
                .min(Comparator.comparing(Constructor::toString))
                .orElse(null);
    }

    /** A null stands for an array that is left out. */
    private static boolean accepts(Class<?> parameter, Object argument) {
        return argument == null ? parameter == INDArray.class
                                : MethodType.methodType(parameter).wrap().returnType().isInstance(argument);
    }

    private static Op construct(Class<?> type, Object[] arguments) {
        try {
            return (Op) constructor(type, arguments).newInstance(arguments);
        } catch (InvocationTargetException thrown) {
            throw new IllegalArgumentException(thrown.getCause());
        } catch (ReflectiveOperationException fault) {
            throw new AssertionError(fault);
        }
    }
}
