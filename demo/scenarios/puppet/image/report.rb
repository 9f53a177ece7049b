#!/usr/bin/ruby
# Prints one value from the agent's own run reports: sudo report changed|noop|lasted|catalog
require 'fileutils'
require 'time'
require 'yaml'

LAST = '/var/cache/puppet/state/last_run_report.yaml'
HISTORY = '/var/lib/puppet/history'

if ARGV == ['keep']
  FileUtils.cp(LAST, "#{HISTORY}/#{Time.now.to_f}.yaml") if File.exist?(LAST)
  exit
end

def count(report, kind, name)
  report.dig('metrics', kind, 'values')&.assoc(name)&.last || 0
end

paths = [*Dir["#{HISTORY}/*.yaml"].sort, *Dir[LAST]]
reports = paths.map { |path| YAML.unsafe_load(File.read(path).sub(/!ruby\S+/, '')) }
repair = reports.reverse.find { |report| count(report, 'resources', 'changed').positive? }
dry_run = reports.reverse.find { |report| report['noop'] }

value =
  case ARGV.first
  when 'changed' then repair && count(repair, 'resources', 'changed')
  when 'noop' then dry_run && count(dry_run, 'resources', 'out_of_sync')
  when 'catalog' then repair && (repair['cached_catalog_status'] == 'not_used' ? 'server' : 'cache')
  when 'lasted'
    # From the edit, whose time the scenario keeps, to the agent's last correction.
    times = repair && repair['resource_statuses'].values.flat_map { |each| each['events'] }
    times&.any? && File.exist?('/tmp/drift') && (times.map { |each| Time.parse(each['time'].to_s) }.max - File.mtime('/tmp/drift')).round
  end
puts value || 'none'
