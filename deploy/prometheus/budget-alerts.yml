# An example. Give each team's budget for a month, and add this file to rule_files.
groups:
  - name: joulebook-budgets
    rules:
      - record: team:joulebook_month_budget
        expr: vector(5000)
        labels:
          team: search
          currency: USD

      - alert: JoulebookBudgetNearlySpent
        expr: max by (team, currency) (joulebook_fleet_month_cost) / on (team, currency) team:joulebook_month_budget > 0.9
        labels:
          severity: warning
        annotations:
          summary: "Team {{ $labels.team }} has spent {{ $value | humanizePercentage }} of this month's budget"
          description: Run `joulebook fleet --by namespace` to see on what.
