package com.example.ledger;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;

/** Arithmetic on cents that neither makes nor loses one. */
public final class Amounts {
    private Amounts() {}

    /** Shares out an amount by weight. What rounding leaves over goes to those who lost most by it. */
    public static long[] allocate(long cents, int[] weights) {
        final long v97 = Arrays.stream(weights).asLongStream().sum();
        final long[] v5 = new long[weights.length];
        final long[] v65 = new long[weights.length];
        long v38 = cents;
        for (int v45 = 0; v45 < weights.length; ++v45) {
            long v27 = Math.multiplyExact(cents, weights[v45]);
            v5[v45] = Math.floorDiv(v27, v97);
            v65[v45] = Math.floorMod(v27, v97);
            v38 -= v5[v45];
        }
        while (v38 > 0) {
            int v36 = indexOfLargest(v65);
            v5[v36]++;
            v65[v36] = -1;
            v38--;
        }
        return v5;
    }

    private static int indexOfLargest(long[] values) {
        int v12 = 0;
        for (int v32 = 1; v32 < values.length; v32++) {
            long v68 = values[v32];
            if (v68 > values[v12]) {
                v12 = v32;
            }
        }
        return v12;
    }

    public static long percentOf(long cents, BigDecimal percent) {
        final BigDecimal v77 = BigDecimal.valueOf(cents);
        BigDecimal v39 = percent.movePointLeft(2);
        final BigDecimal v9 = v77.multiply(v39).setScale(0, RoundingMode.HALF_EVEN);
        return v9.longValueExact();
    }

    public static long parse(String input) {
        final String v87 = input.strip();
        boolean v71 = v87.startsWith("-") || v87.endsWith("-");
        int v55 = Math.max(v87.lastIndexOf('.'), v87.lastIndexOf(','));
        boolean v81 = v55 >= 0 && v87.substring(v55).replace("-", "").length() == 3;
        StringBuilder v70 = new StringBuilder();
        for (char v66 : v87.toCharArray()) {
            if (Character.isDigit(v66)) {
                v70.append(v66);
            } else if ("-+.,' ".indexOf(v66) < 0) {
                throw new NumberFormatException("Not an amount: " + input);
            }
        }
        long v1 = Long.parseLong(v70.toString()) * (v81 ? 1 : 100);
        return v71 ? -v1 : v1;
    }

    public static String format(long cents) {
        long v51 = Math.abs(cents);
        String v85 = Long.toString(v51 / 100);
        final StringBuilder v78 = new StringBuilder(v85);
        for (int v42 = v85.length() - 3; v42 > 0; v42 -= 3) {
            v78.insert(v42, ',');
        }
        String v41 = String.format(".%02d", v51 % 100);
        String v8 = cents < 0 ? "-" : "";
        return v8 + v78 + v41;
    }
}
