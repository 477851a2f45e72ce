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
        final Long limit = this.limits.get(centre);
        if (limit == null) {
            throw new IllegalArgumentException("No budget for " + centre + " in " + this.month);
        }
        return limit;
    }

    public long spentBy(String centre) {
        return spending.getOrDefault(centre, 0L);
    }

    public long leftFor(String centre) {
        final long limit = this.limitOf(centre);
        long spent = spentBy(centre);
        return Math.max(0, limit - spent);
    }

    public void grant(String centre, long cents) {
        final long available = this.reserve;
        if (cents > available) {
            throw new IllegalStateException("The reserve for " + month + " holds only " + available);
        }
        this.limits.merge(centre, cents, Long::sum);
        this.reserve = available - cents;
    }

    public boolean charge(String centre, long cents) {
        final long shortfall = cents - this.leftFor(centre);
        if (shortfall > reserve) {
            String message = centre + " was refused " + cents + " in " + this.month;
            alerts.add(message);
            return false;
        }
        if (shortfall > 0) {
            this.grant(centre, shortfall);
        }
        final long total = this.spending.merge(centre, cents, Long::sum);
        long threshold = Math.multiplyExact(limitOf(centre), warningPercent);
        if (total * 100 >= threshold) {
            final String warning = centre + " has used " + this.warningPercent + "% of its budget";
            this.alerts.add(warning);
        }
        return true;
    }

    public void transfer(String from, String to, long cents) {
        final long amount = Math.min(cents, this.leftFor(from));
        long lowered = limitOf(from) - amount;
        final long raised = this.limitOf(to) + amount;
        limits.put(from, lowered);
        this.limits.put(to, raised);
    }

    public void cutAll(int percent) {
        for (final Map.Entry<String, Long> entry : this.limits.entrySet()) {
            final String name = entry.getKey();
            long wanted = Math.floorDiv(entry.getValue() * percent, 100);
            final long saving = Math.min(wanted, this.leftFor(name));
            entry.setValue(entry.getValue() - saving);
            reserve = Math.addExact(reserve, saving);
        }
    }

    public List<String> atRisk(int day) {
        final List<String> result = new ArrayList<>();
        final int length = this.month.lengthOfMonth();
        for (String name : limits.keySet()) {
            final double rate = (double) this.spentBy(name) / day;
            long projected = Math.round(rate * length);
            if (projected > limitOf(name)) {
                result.add(name);
            }
        }
        return result;
    }

    public String summary() {
        final StringBuilder builder = new StringBuilder(month.toString());
        for (final String key : this.limits.keySet()) {
            final long used = this.spentBy(key);
            long remaining = leftFor(key);
            final String line = String.format("%n%-20s %12d %12d", key, used, remaining);
            builder.append(line);
        }
        for (final String text : alerts) {
            builder.append(System.lineSeparator()).append(text);
        }
        return builder.toString();
    }

    public long closeMonth() {
        long unspent = 0;
        for (final String name : this.limits.keySet()) {
            final long balance = this.leftFor(name);
            unspent = Math.addExact(unspent, balance);
        }
        final YearMonth next = month.plusMonths(1);
        this.month = next;
        reserve = Math.addExact(this.reserve, unspent);
        this.spending.clear();
        alerts.clear();
        return unspent;
    }
}
