import java.util.jar.JarFile

def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
def runtime = sample.runtime(localRepositoryPath, version)
def entries = { jar -> new JarFile(jar).withCloseable { it.entries()*.name } }

def modulePath = sample.path(['named/target/named-1.jar', *runtime])
assert sample.java('-p', modulePath, '-m', 'demo.named/demo.named.Main').endsWith('2.0')
assert sample.java('--add-modules', 'jdk.incubator.vector', '-p', modulePath, '-m', 'demo.named/demo.named.Main').endsWith('\n2.0')
assert sample.java('--add-modules', 'jdk.incubator.vector', '-cp', 'application/target/shaded.jar', 'demo.Main').endsWith('\n2.0 3.0 4')
assert sample.java('-jar', 'application/target/application-1-nested.jar').endsWith('2.0 3.0 4')
assert !entries(sample.file('crowded/target/crowded-1.jar')).any { it.endsWith('.safetensors') }

// Lombok's place among the processors changes neither its output nor ours.
['Scale.class', 'CompiledScale.program', 'CompiledScale.weights'].each {
  assert sample.file("crowded/target/lombok-last/demo/crowded/$it").bytes == sample.file("crowded/target/classes/demo/crowded/$it").bytes
}

// What a user ships of Pretile is small, pure Java, and in Pretile's own packages.
assert runtime.sum { new File(it).length() } < 2_500_000
runtime.collectMany(entries).each { assert it ==~ /.*\/|META-INF\/.*|module-info\.class|dev\/pretile\/.*\.class/ }
true
