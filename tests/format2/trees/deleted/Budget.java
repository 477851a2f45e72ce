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
        final Long limit = limits.get(centre);
        if (limit == null) {
            throw new IllegalArgumentException("No budget for " + centre + " in " + month);
        }
        return limit;
    }

    public long spentBy(String centre) {
        return this.spending.getOrDefault(centre, 0L);
    }

    public long leftFor(String centre) {
        final long limit = limitOf(centre);
        final long result = this.spentBy(centre);
        return Math.max(0, limit - result);
    }

    public void grant(String centre, long cents) {
        long available = this.reserve;
        if (cents > available) {
            throw new IllegalStateException("The reserve for " + this.month + " holds only " + available);
        }
        this.limits.merge(centre, cents, Long::sum);
        this.reserve = available - cents;
    }

    public boolean charge(String centre, long cents) {
        final long shortfall = cents - this.leftFor(centre);
        if (shortfall > reserve) {
            final String message = centre + " was refused " + cents + " in " + this.month;
            this.alerts.add(message);
            return false;
        }
        if (shortfall > 0) {
            grant(centre, shortfall);
        }
        long total = this.spending.merge(centre, cents, Long::sum);
        long threshold = Math.multiplyExact(limitOf(centre), warningPercent);
        if (total * 100 >= threshold) {
            final String warningText = centre + " has used " + this.warningPercent + "% of its budget";
            this.alerts.add(warningText);
        }
        return true;
    }

    public void transfer(String from, String to, long cents) {
        long amount = Math.min(cents, leftFor(from));
        long lowered = limitOf(from) - amount;
        final long raised = limitOf(to) + amount;
        this.limits.put(from, lowered);
        this.limits.put(to, raised);
    }

    public void cutAll(int percent) {
        for (Map.Entry<String, Long> e : this.limits.entrySet()) {
            final String entryName = e.getKey();
            long wanted = Math.floorDiv(e.getValue() * percent, 100);
            long saving = Math.min(wanted, this.leftFor(entryName));
            e.setValue(e.getValue() - saving);
            reserve = Math.addExact(this.reserve, saving);
        }
    }

    public List<String> atRisk(int day) {
        final List<String> result = new ArrayList<>();
        int size = this.month.lengthOfMonth();
        for (final String name : this.limits.keySet()) {
            double rate = (double) this.spentBy(name) / day;
            long projected = Math.round(rate * size);
            if (projected > limitOf(name)) {
                result.add(name);
            }
        }
        return result;
    }

    public String summary() {
        final StringBuilder sb = new StringBuilder(month.toString());
        for (String summaryKey : this.limits.keySet()) {
            long usedBytes = spentBy(summaryKey);
            final long remaining = leftFor(summaryKey);
            String textLine = String.format("%n%-20s %12d %12d", summaryKey, usedBytes, remaining);
            sb.append(textLine);
        }
        for (String text : alerts) {
            sb.append(System.lineSeparator()).append(text);
        }
        return sb.toString();
    }

    public long closeMonth() {
        long total = 0;
        for (final String keyName : this.limits.keySet()) {
            long balance = leftFor(keyName);
            total = Math.addExact(total, balance);
        }
        final YearMonth nextYearMonth = month.plusMonths(1);
        this.month = nextYearMonth;
        reserve = Math.addExact(reserve, total);
        spending.clear();
        alerts.clear();
        return total;
    }
}
