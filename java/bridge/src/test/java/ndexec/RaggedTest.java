package ndexec;

import static ndexec.Checks.assertRefused;
import static ndexec.Checks.assertValues;
import static ndexec.Checks.floats;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

class RaggedTest {
    private final NdArray x = NdArray.of(1f, 2, 3, 4);
    private final NdArray lengths = NdArray.of(1, 3);

    @Test
    void stitchUndoesPartition() {
        NdArray ids = NdArray.of(2, 0, 2, 0);
        List<NdArray> parts = Ragged.dynamicPartition(x, ids, 3).evalAll();
        assertValues(parts.get(0), 2, 4);
        assertValues(parts.get(1));
        assertValues(parts.get(2), 1, 3);
        List<NdArray> places = Ragged.dynamicPartition(NdArray.of(0, 1, 2, 3), ids, 3).evalAll();
        assertValues(Ragged.dynamicStitch(places, parts).eval(), 1, 2, 3, 4);
        assertEquals(500, Ragged.dynamicPartition(x, ids, 500).evalAll().size());
    }

    @Test
    void padding() {
        List<NdArray> padded = Ragged.addPadding(x, lengths, 1, 2, NdArray.of(8f), NdArray.of(9f)).evalAll();
        assertValues(padded.get(0), 8, 1, 9, 9, 8, 2, 3, 4, 9, 9);
        assertValues(padded.get(1), 4, 6);
        assertValues(Ragged.removePadding(padded.get(0), padded.get(1), 1, 2).eval(), 1, 2, 3, 4);
        assertValues(Ragged.gatherPadding(padded.get(0), padded.get(1), 1, 2).evalAll().get(1), 36);
        assertValues(Ragged.addPadding(x, null, 1, 0, null, null).eval(), 0, 1, 2, 3, 4);
        assertValues(Ragged.padEmptySamples(x, NdArray.of(1, 0, 3)).eval(), 1, 0, 2, 3, 4);
        assertValues(Ragged.pad(x, PadMode.REFLECT, null, 2, 1).eval(), 3, 2, 1, 2, 3, 4, 3);
        assertValues(Ragged.pad(x, PadMode.CONSTANT, NdArray.of(7f), 0, 1).eval(), 1, 2, 3, 4, 7);
    }

    @Test
    void segments() {
        NdArray ids = NdArray.of(0L, 0, 1, 1);
        NdArray means = Ragged.sortedSegmentRange(Reducer.MEAN, x, ids).eval();
        assertValues(means, 1.5, 3.5);
        assertValues(
                Ragged.sortedSegmentRangeGradient(Reducer.MEAN, x, means, NdArray.of(2f, 4), ids).eval(), 1, 1, 2, 2);
        assertValues(Ragged.sortedSegment(Reducer.PROD, x, NdArray.of(0, 0, 2, 2)).eval(), 2, 1, 12);
        assertValues(Ragged.unsortedSegment(Reducer.SUM, x, NdArray.of(1, 0, -1, 1), 3).eval(), 2, 5, 0);
        assertValues(Ragged.lengthsReduce(Reducer.MAX, x, lengths).eval(), 1, 4);
        assertValues(
                Ragged.sparseLengthsReduce(Reducer.SUM, x.copyAs(DType.F16), NdArray.of(3, 0, 0, 1), lengths, x).eval(),
                4, 13);
    }

    @Test
    void badInputsThrow() {
        assertRefused(Status.BAD_INPUT, () -> Ragged.dynamicPartition(x, NdArray.of(0, 1, 2, 0), 2).eval());
        assertRefused(Status.BAD_PARAMS, () -> Ragged.dynamicPartition(x, NdArray.of(0, 0, 0, 0), -1).eval());
        assertRefused(Status.BAD_INPUT,
                () -> Ragged.sparseLengthsReduce(Reducer.SUM, x, NdArray.of(0, 1, 2, 4), lengths, null).eval());
        assertThrows(NdexecException.class, () -> Ragged.lengthsReduce(Reducer.SUM, x, null).eval());
        assertThrows(NdexecException.class, () -> Ragged.lengthsReduce(Reducer.SUM, x, lengths).into());
        assertThrows(NdexecException.class, () -> Ragged.lengthsReduce(Reducer.SUM, x, lengths).into(floats(1)));
        assertThrows(IllegalArgumentException.class, () -> Ragged.pad(x, PadMode.CONSTANT, null, 1));
        assertThrows(IllegalArgumentException.class, () -> Ragged.dynamicStitch(List.of(lengths), List.of()));
    }
}
