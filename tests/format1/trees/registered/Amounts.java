package com.example.ledger;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;

/** Arithmetic on cents that neither makes nor loses one. */
public final class Amounts {
    private Amounts() {}

    /** Shares out an amount by weight. What rounding leaves over goes to those who lost most by it. */
    public static long[] allocate(long cents, int[] weights) {
        long sumOfWeights = Arrays.stream(weights).asLongStream().sum();
        long[] sharesValues = new long[weights.length];
        long[] remaindersArr = new long[weights.length];
        long leftoverVal = cents;
        for (int idx = 0; idx < weights.length; idx++) {
            long currentProduct = Math.multiplyExact(cents, weights[idx]);
            sharesValues[idx] = Math.floorDiv(currentProduct, sumOfWeights);
            remaindersArr[idx] = Math.floorMod(currentProduct, sumOfWeights);
            leftoverVal -= sharesValues[idx];
        }
        while (leftoverVal > 0) {
            int ix = indexOfLargest(remaindersArr);
            sharesValues[ix]++;
            remaindersArr[ix] = -1;
            leftoverVal--;
        }
        return sharesValues;
    }

    private static int indexOfLargest(long[] values) {
        int bestSoFar = 0;
        for (int index = 1; index < values.length; index++) {
            long currentCandidate = values[index];
            if (currentCandidate > values[bestSoFar]) {
                bestSoFar = index;
            }
        }
        return bestSoFar;
    }

    public static long percentOf(long cents, BigDecimal percent) {
        BigDecimal base = BigDecimal.valueOf(cents);
        BigDecimal frac = percent.movePointLeft(2);
        BigDecimal decimal = base.multiply(frac).setScale(0, RoundingMode.HALF_EVEN);
        return decimal.longValueExact();
    }

    public static long parse(String input) {
        String string = input.strip();
        boolean negative = string.startsWith("-") || string.endsWith("-");
        int separator = Math.max(string.lastIndexOf('.'), string.lastIndexOf(','));
        boolean hasFraction = separator >= 0 && string.substring(separator).replace("-", "").length() == 3;
        StringBuilder newDigits = new StringBuilder();
        for (char chr : string.toCharArray()) {
            if (Character.isDigit(chr)) {
                newDigits.append(chr);
            } else if ("-+.,' ".indexOf(chr) < 0) {
                throw new NumberFormatException("Not an amount: " + input);
            }
        }
        long numericValue = Long.parseLong(newDigits.toString()) * (hasFraction ? 1 : 100);
        return negative ? -numericValue : numericValue;
    }

    public static String format(long cents) {
        long magnitudeValue = Math.abs(cents);
        String whole = Long.toString(magnitudeValue / 100);
        StringBuilder stringBuilder = new StringBuilder(whole);
        for (int off = whole.length() - 3; off > 0; off -= 3) {
            stringBuilder.insert(off, ',');
        }
        String suffix = String.format(".%02d", magnitudeValue % 100);
        String signString = cents < 0 ? "-" : "";
        return signString + stringBuilder + suffix;
    }
}
