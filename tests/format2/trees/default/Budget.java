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
        final Long result = limits.get(centre);
        if (result == null) {
            throw new IllegalArgumentException("No budget for " + centre + " in " + this.month);
        }
        return result;
    }

    public long spentBy(String centre) {
        return spending.getOrDefault(centre, 0L);
    }

    public long leftFor(String centre) {
        long limit = limitOf(centre);
        long spent = this.spentBy(centre);
        return Math.max(0, limit - spent);
    }

    public void grant(String centre, long cents) {
        final long available = reserve;
        if (cents > available) {
            throw new IllegalStateException("The reserve for " + this.month + " holds only " + available);
        }
        this.limits.merge(centre, cents, Long::sum);
        this.reserve = available - cents;
    }

    public boolean charge(String centre, long cents) {
        long shortfall = cents - this.leftFor(centre);
        if (shortfall > this.reserve) {
            final String text = centre + " was refused " + cents + " in " + month;
            this.alerts.add(text);
            return false;
        }
        if (shortfall > 0) {
            this.grant(centre, shortfall);
        }
        final long total = this.spending.merge(centre, cents, Long::sum);
        final long threshold = Math.multiplyExact(limitOf(centre), this.warningPercent);
        if (total * 100 >= threshold) {
            final String warningStr = centre + " has used " + this.warningPercent + "% of its budget";
            alerts.add(warningStr);
        }
        return true;
    }

    public void transfer(String from, String to, long cents) {
        long total = Math.min(cents, this.leftFor(from));
        long lowered = limitOf(from) - total;
        long raised = this.limitOf(to) + total;
        this.limits.put(from, lowered);
        limits.put(to, raised);
    }

    public void cutAll(int percent) {
        for (Map.Entry<String, Long> entry : this.limits.entrySet()) {
            final String key = entry.getKey();
            long wanted = Math.floorDiv(entry.getValue() * percent, 100);
            final long saving = Math.min(wanted, this.leftFor(key));
            entry.setValue(entry.getValue() - saving);
            reserve = Math.addExact(reserve, saving);
        }
    }

    public List<String> atRisk(int day) {
        final List<String> result = new ArrayList<>();
        final int len = month.lengthOfMonth();
        for (final String keyName : this.limits.keySet()) {
            final double rate = (double) spentBy(keyName) / day;
            final long projected = Math.round(rate * len);
            if (projected > limitOf(keyName)) {
                result.add(keyName);
            }
        }
        return result;
    }

    public String summary() {
        final StringBuilder result = new StringBuilder(this.month.toString());
        for (String key : this.limits.keySet()) {
            final long used = this.spentBy(key);
            final long remaining = this.leftFor(key);
            final String inputLine = String.format("%n%-20s %12d %12d", key, used, remaining);
            result.append(inputLine);
        }
        for (String text : alerts) {
            result.append(System.lineSeparator()).append(text);
        }
        return result.toString();
    }

    public long closeMonth() {
        long unspent = 0;
        for (String key : limits.keySet()) {
            long balance = this.leftFor(key);
            unspent = Math.addExact(unspent, balance);
        }
        final YearMonth nextYearMonth = this.month.plusMonths(1);
        this.month = nextYearMonth;
        reserve = Math.addExact(this.reserve, unspent);
        this.spending.clear();
        this.alerts.clear();
        return unspent;
    }
}
