package com.example.planning;

import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What each cost centre may spend in a month, and what it has spent. */
public final class Budget {
    private final Map<String, Long> limits = new TreeMap<>();
    private final Map<String, Long> spending = new TreeMap<>();
    private final List<String> alerts = new ArrayList<>();
    private YearMonth month;
    private long reserve;
    private int warningPercent;

    public Budget(YearMonth month, long reserve, int warningPercent) {
        this.month = month;
        this.reserve = reserve;
        this.warningPercent = warningPercent;
    }

    public long limitOf(String centre) {
        final Long v97 = limits.get(centre);
        if (v97 == null) {
            throw new IllegalArgumentException("No budget for " + centre + " in " + month);
        }
        return v97;
    }

    public long spentBy(String centre) {
        return this.spending.getOrDefault(centre, 0L);
    }

    public long leftFor(String centre) {
        final long v5 = limitOf(centre);
        final long v65 = this.spentBy(centre);
        return Math.max(0, v5 - v65);
    }

    public void grant(String centre, long cents) {
        long v38 = this.reserve;
        if (cents > v38) {
            throw new IllegalStateException("The reserve for " + this.month + " holds only " + v38);
        }
        this.limits.merge(centre, cents, Long::sum);
        this.reserve = v38 - cents;
    }

    public boolean charge(String centre, long cents) {
        final long v45 = cents - this.leftFor(centre);
        if (v45 > reserve) {
            final String v27 = centre + " was refused " + cents + " in " + this.month;
            this.alerts.add(v27);
            return false;
        }
        if (v45 > 0) {
            grant(centre, v45);
        }
        long v36 = this.spending.merge(centre, cents, Long::sum);
        long v12 = Math.multiplyExact(limitOf(centre), warningPercent);
        if (v36 * 100 >= v12) {
            final String v32 = centre + " has used " + this.warningPercent + "% of its budget";
            this.alerts.add(v32);
        }
        return true;
    }

    public void transfer(String from, String to, long cents) {
        long v68 = Math.min(cents, leftFor(from));
        long v77 = limitOf(from) - v68;
        final long v39 = limitOf(to) + v68;
        this.limits.put(from, v77);
        this.limits.put(to, v39);
    }

    public void cutAll(int percent) {
        for (Map.Entry<String, Long> v9 : this.limits.entrySet()) {
            final String v87 = v9.getKey();
            long v71 = Math.floorDiv(v9.getValue() * percent, 100);
            long v55 = Math.min(v71, this.leftFor(v87));
            v9.setValue(v9.getValue() - v55);
            reserve = Math.addExact(this.reserve, v55);
        }
    }

    public List<String> atRisk(int day) {
        final List<String> v81 = new ArrayList<>();
        int v70 = this.month.lengthOfMonth();
        for (final String v66 : this.limits.keySet()) {
            double v1 = (double) this.spentBy(v66) / day;
            long v51 = Math.round(v1 * v70);
            if (v51 > limitOf(v66)) {
                v81.add(v66);
            }
        }
        return v81;
    }

    public String summary() {
        final StringBuilder v85 = new StringBuilder(month.toString());
        for (String v78 : this.limits.keySet()) {
            long v42 = spentBy(v78);
            final long v41 = leftFor(v78);
            String v8 = String.format("%n%-20s %12d %12d", v78, v42, v41);
            v85.append(v8);
        }
        for (String v72 : alerts) {
            v85.append(System.lineSeparator()).append(v72);
        }
        return v85.toString();
    }

    public long closeMonth() {
        long v18 = 0;
        for (final String v57 : this.limits.keySet()) {
            long v40 = leftFor(v57);
            v18 = Math.addExact(v18, v40);
        }
        final YearMonth v62 = month.plusMonths(1);
        this.month = v62;
        reserve = Math.addExact(reserve, v18);
        spending.clear();
        alerts.clear();
        return v18;
    }
}
