package com.example.planning;

import com.example.ledger.Invoice;
import com.example.ledger.Payment;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;

/** Predicts when invoices will be paid, from how late each customer has been. */
public final class Receivables {
    private final Map<String, LongSummaryStatistics> delays = new TreeMap<>();

    public void learn(Invoice invoice, Payment payment) {
        final String customer = invoice.customer();
        LocalDate due = invoice.due();
        LocalDate bookedDate = payment.booked();
        final long days = due.until(bookedDate, ChronoUnit.DAYS);
        delays.putIfAbsent(customer, new LongSummaryStatistics());
        delays.get(customer).accept(Math.max(0, days));
    }

    public long delayOf(Invoice invoice) {
        LongSummaryStatistics history = delays.get(invoice.customer());
        if (history == null) {
            return 0;
        }
        final long max = Math.max(history.getMax(), 0);
        final long min = Math.min(history.getMin(), max);
        long sum = Long.sum(min, max);
        return Math.round((history.getAverage() * 4 + sum) / 6);
    }

    public void forecast(List<Invoice> unpaid, CashFlow flow) {
        int size = unpaid.size();
        for (int i = 0; i < size; i++) {
            Invoice invoice = unpaid.get(i);
            LocalDate due = invoice.due();
            long net = invoice.net();
            flow.expect(due.plusDays(this.delayOf(invoice)), net);
        }
    }

    public static Map<String, Long> revenue(Invoice invoice) {
        Map<String, Long> totalMap = new TreeMap<>();
        List<Invoice.Item> itemList = invoice.items();
        for (Invoice.Item item : itemList) {
            String category = item.category();
            final int quantity = item.quantity();
            long price = item.unitPrice();
            totalMap.merge(category, Math.multiplyExact(price, quantity), Long::sum);
        }
        return totalMap;
    }

    public static String describe(Invoice invoice, Payment payment) {
        final String number = invoice.number();
        String payer = payment.payer();
        String reference = payment.reference();
        long cents = payment.cents();
        final int length = reference.length();
        String note = length > 20 ? reference.substring(0, 20) : reference;
        return payer + " paid " + cents + " of " + number + " (" + note + ")";
    }
}
