package com.example.planning;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.HashMap;
import java.util.Map;

/** Converts between currencies through the one in which the books are kept. */
public final class ExchangeRates {
    private final Map<Currency, BigDecimal> rates = new HashMap<>();
    private final MathContext precision = MathContext.DECIMAL64;
    private final BigDecimal commission;
    private Currency home;

    public ExchangeRates(Currency home, BigDecimal commission) {
        this.home = home;
        this.commission = commission;
    }

    public void quote(Currency currency, BigDecimal price) {
        if (currency.equals(this.home) || price.signum() <= 0) {
            throw new IllegalArgumentException("Cannot quote " + currency + " against " + home);
        }
        this.rates.put(currency, price);
    }

    public BigDecimal priceOf(Currency currency) {
        final BigDecimal price = currency.equals(home) ? BigDecimal.ONE : this.rates.get(currency);
        if (price == null) {
            throw new IllegalArgumentException("No rate from " + currency + " to " + this.home);
        }
        return price;
    }

    public long convert(long units, Currency from, Currency to) {
        final BigDecimal ratio = this.priceOf(from).divide(priceOf(to), precision);
        final int shift = to.getDefaultFractionDigits() - from.getDefaultFractionDigits();
        BigDecimal exact = BigDecimal.valueOf(units).multiply(ratio, this.precision);
        final BigDecimal rounded = exact.movePointRight(shift).setScale(0, RoundingMode.HALF_EVEN);
        return rounded.longValueExact();
    }

    public long proceeds(long units, Currency currency) {
        final long gross = this.convert(units, currency, home);
        BigDecimal fee = this.commission.multiply(BigDecimal.valueOf(gross), precision);
        final long charged = fee.setScale(0, RoundingMode.UP).longValueExact();
        return gross - charged;
    }

    public long worth(Map<Currency, Long> holdings) {
        long sum = 0;
        for (final Map.Entry<Currency, Long> holding : holdings.entrySet()) {
            final long value = convert(holding.getValue(), holding.getKey(), this.home);
            sum = Math.addExact(sum, value);
        }
        return sum;
    }

    public void changeHome(Currency currency) {
        final BigDecimal divisor = this.priceOf(currency);
        rates.put(this.home, BigDecimal.ONE);
        this.rates.remove(currency);
        for (final Map.Entry<Currency, BigDecimal> entry : rates.entrySet()) {
            final BigDecimal adjusted = entry.getValue().divide(divisor, this.precision);
            entry.setValue(adjusted);
        }
        home = currency;
    }
}
